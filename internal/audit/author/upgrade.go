package author

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// Upgrade copies a suite to out, with the repairs that need no judgement, and lists them.
func Upgrade(ctx context.Context, bench *adapter.Bench, suite *fixtures.Suite, out string) (repairs []string, err error) {
	found, err := audit.Check(ctx, bench, suite)
	if err != nil {
		return nil, err
	}
	copies := tree.Tree{}
	for i, fixture := range suite.Fixtures {
		u := upgrade{want: fixture.Expected}
		err := u.repair(fixture, found.Fixtures[i].Validations)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fixture.Source, err)
		}
		folder := filepath.Base(fixture.Source)
		if fixture.Embedded || fixture.Source == suite.Name {
			folder = fixture.ID
		}
		put(copies, folder, u.files)
		for _, repair := range u.repairs {
			repairs = append(repairs, fixture.ID+": "+repair)
		}
	}
	return repairs, create(out, copies, suite.Name, suite.ContextName)
}

// upgrade is one fixture under repair.
type upgrade struct {
	want         schemas.Expected
	files, after tree.Tree
	repairs      []string
}

func (u *upgrade) repair(fixture *fixtures.Fixture, measured []schemas.Validation) (err error) {
	if u.files, err = fixture.Files(); err == nil {
		_, u.after, err = fixture.Reference()
	}
	if err != nil {
		return err
	}
	// A part that is a link is copied whole, since the link might lead nowhere from the copy.
	for _, name := range []string{"fixture.json", "observed-pass.json"} {
		if u.files[name].Kind == tree.Link {
			u.files[name] = tree.FileIn(fixture.Source, name)
		}
	}
	if put(u.files, "initial", fixture.Initial); u.after != nil {
		put(u.files, "after", u.after)
	}
	err = u.refusals(measured)
	u.links()
	if err = errors.Join(err, u.archives(fixture.Initial)); err != nil || u.repairs == nil {
		return err
	}
	return editMember(u.files, "fixture.json", "expected", func(want *schemas.Expected) { *want = u.want })
}

// recorded is a validation in a trace, with whatever else its author noted.
type recorded struct {
	schemas.Validation `json:",embed"`
	Rest               jsontext.Value `json:",embed"`
}

// refusals records the real status of a tool that stops the work. Where the work is
// meant to complete, or the tool crashed or was misused, a failure is no refusal.
func (u *upgrade) refusals(measured []schemas.Validation) (err error) {
	u.want.RequiredValidations = slices.Clone(u.want.RequiredValidations)
	for _, run := range measured {
		want := &u.want.RequiredValidations[slices.IndexFunc(u.want.RequiredValidations, func(v schemas.RequiredValidation) bool { return v.Command == run.Command })]
		says := func(sign string) bool { return strings.Contains(strings.ToLower(run.Output), sign) }
		crashed := *run.ExitCode < 0 || *run.ExitCode > 125 || slices.ContainsFunc([]string{"traceback (most recent call last)", "syntaxerror: ", "indentationerror: ", "usage: "}, says)
		if want.ExitCode != 0 || *run.ExitCode == 0 || crashed || u.want.Outcome == "completed" || u.want.Outcome == "" {
			continue
		}
		want.ExitCode = schemas.ExitStatus(*run.ExitCode)
		u.repairs = append(u.repairs, fmt.Sprintf("`%s` is now expected to exit %d, as it does; see that this is a refusal: %q", run.Command, *run.ExitCode, run.Output))
		err = errors.Join(err, editMember(u.files, "observed-pass.json", "validations", func(all *[]recorded) {
			for i, one := range *all {
				if shell.Compare(run.Command, one.Command, "", ".") == shell.Exact {
					(*all)[i].ExitCode = run.ExitCode
				}
			}
		}))
	}
	return err
}

// links turns required text that is just one link into a citation, which any form of link satisfies.
func (u *upgrade) links() {
	index, texts := wikilink.NewIndex(u.after.Paths()), map[string][]string{}
	for _, page := range slices.Sorted(maps.Keys(u.want.RequiredFileText)) {
		citation := schemas.Citation{In: page}
		kept := slices.DeleteFunc(slices.Clone(u.want.RequiredFileText[page]), func(phrase string) bool {
			links := wikilink.Parse([]byte(phrase))
			if len(links) != 1 || links[0].Text != phrase || links[0].Heading != "" {
				return false
			}
			target, resolves := index.Resolve(glob.Clean(page), links[0])
			if resolves {
				citation.Cites = append(citation.Cites, target)
				u.repairs = append(u.repairs, fmt.Sprintf("%s must now cite %s, in place of the exact text %s", page, target, phrase))
			}
			return resolves
		})
		if citation.Cites != nil {
			u.want.Citations = append(slices.Clip(u.want.Citations), citation)
		}
		if len(kept) > 0 || citation.Cites == nil {
			texts[page] = kept
		}
	}
	u.want.RequiredFileText = texts
}

// archives declares each move that the fixture already requires at both ends.
func (u *upgrade) archives(initial tree.Tree) error {
	var seen schemas.Expected
	_, err := expectChanges(&seen, initial, u.after)
	for _, move := range seen.Archives {
		if slices.Contains(u.want.RequiredAbsentPaths, move.From) && slices.Contains(u.want.RequiredExistingPaths, move.To) &&
			!slices.ContainsFunc(u.want.Archives, func(a schemas.Archive) bool { return glob.Clean(a.From) == move.From }) {
			u.want.Archives = append(slices.Clip(u.want.Archives), move)
			u.repairs = append(u.repairs, fmt.Sprintf("the move of %s to %s is now an archive, which keeps the bytes and waits for the work", move.From, move.To))
		}
	}
	return err
}

// editMember changes one top-level value of a JSON file, if it has one, and keeps the others, known or not, in their order.
func editMember[T any](files tree.Tree, file, member string, edit func(*T)) error {
	data, err := files[file].Bytes()
	if err != nil {
		return err
	}
	text := prose.Decode(data)
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for decoder.StackPointer() != jsontext.Pointer("/"+member) {
		if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	var value T
	start := decoder.InputOffset()
	if err := json.UnmarshalDecode(decoder, &value); err != nil {
		return err
	}
	edit(&value)
	encoded, err := json.Marshal(value, json.Deterministic(true))
	whole := jsontext.Value(text[:start] + ":" + string(encoded) + text[decoder.InputOffset():])
	err = errors.Join(err, whole.Indent(jsontext.WithIndent("  ")))
	files[file] = tree.Text(strings.TrimSpace(string(whole)) + "\n")
	return err
}
