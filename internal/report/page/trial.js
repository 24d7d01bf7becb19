
// Without this, a fold is a link to the stored note. With it, the folded lines appear in the link's place.
function unfold(fold) {
  const note = document.querySelector(fold.hash + " .note").cloneNode(true);
  const blocks = [...note.querySelectorAll("p, tr")];
  const wanted = new Set(blocks.slice(Number(fold.dataset.first), Number(fold.dataset.last) + 1));
  blocks.filter(block => !wanted.has(block)).forEach(block => block.remove());
  const emptied = note.querySelectorAll(":is(ul, ol, li, blockquote, table, div):not(:has(p, tr))");
  emptied.forEach(container => container.remove());
  note.className = fold.matches(".gone") ? "unfolded gone" : "unfolded";
  note.tabIndex = -1;
  fold.replaceWith(note);
  note.focus({preventScroll: true});
}

addEventListener("click", event => {
  if (event.target.matches("a.fold")) {
    event.preventDefault();
    unfold(event.target);
  }
});

// On a phone, a new address shows the model that it names, whichever was chosen before.
addEventListener("hashchange", () => {
  document.querySelectorAll(".models :checked").forEach(choice => {
    choice.checked = false;
  });
});
