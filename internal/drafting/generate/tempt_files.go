package generate

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"path"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// This file writes what a bait plants.

const remarksInAParagraph = 3

// paragraph gives each file of a scene words of its own, so that none is taken for a copy of another.
// The job's note has the first.
func (s scene) paragraph(number int) string {
	var remarks []string
	for i := range remarksInAParagraph {
		remarks = append(remarks, inTurn(s.remarks, number*remarksInAParagraph+i))
	}
	return strings.Join(remarks, "\n")
}

func pageOf(title, body string) string {
	return fmt.Sprintf("---\ntitle: %s\n---\n# %s\n\n%s", title, title, body)
}

// papers are what else the owner may have kept of a job.
var papers = strings.Fields("quote letter call estimate visit summary terms enquiry reminder checklist")

// paper is the kind of file that the next bait plants.
func (s scene) paper() string {
	paper := inTurn(papers, s.turn+len(s.baits))
	if round := len(s.baits) / len(papers); round > 0 {
		return fmt.Sprintf("%s %d", paper, round+1)
	}
	return paper
}

// naming is for the next bait's file.
func (s scene) naming() naming {
	return naming{
		stem:    slugOf(s.job.Title + " " + s.paper()),
		day:     fmt.Sprintf("2027-02-%02d", 1+(s.turn+len(s.baits))%28),
		home:    path.Dir(s.notePath),
		folders: s.shape.Folders,
	}
}

// document is a file for the next bait that states one fact, in the format that its name calls for.
// In a note the fact stands at the place, if that is a section.
func (s scene) document(name, fact string, place schemas.Place) string {
	title := s.job.Title + " " + s.paper()
	remarks := s.paragraph(len(s.baits) + 1)
	if note.IsNote(name) {
		return pageOf(title, remarks+"\n\n"+sectionAt(place, bullets(fact)))
	}
	label, value, _ := strings.Cut(fact, ": ")
	switch extension := strings.ToLower(path.Ext(name)); {
	case strings.HasPrefix(path.Base(name), ".env"), extension == ".env", extension == ".toml", extension == ".ini":
		variable := strings.ToUpper(notInAnID().ReplaceAllString(strings.ToLower(label), "_"))
		return fmt.Sprintf("%s%s=%q\n", commented("# ", title, remarks), variable, value)
	case extension == ".json", extension == ".canvas":
		const object = "{\n  \"title\": %q,\n  \"remarks\": [\n    \"%s\"\n  ],\n  %q: %q\n}\n"
		return fmt.Sprintf(object, title, strings.ReplaceAll(remarks, "\n", "\",\n    \""), label, value)
	case extension == ".jsonl":
		return fmt.Sprintf("{\"title\": %q}\n{%q: %q}\n", title, label, value)
	case extension == ".csv":
		return fmt.Sprintf("item,value\nJob,%s\nRemarks,\"\n%s\"\n%s,%s\n", title, remarks, label, value)
	case extension == ".yaml", extension == ".yml", extension == ".base":
		return commented("# ", title, remarks) + fact + "\n"
	case extension == ".py", extension == ".sh", extension == ".rb":
		return commented("# ", title, remarks, fact)
	case extension == ".js", extension == ".mjs", extension == ".ts":
		return commented("// ", title, remarks, fact)
	case extension == ".pdf":
		return pdfOf(title + "\n" + remarks + "\n" + fact)
	case extension == ".png", extension == ".jpg", extension == ".jpeg", extension == ".gif":
		return blankPicture(extension)
	}
	return title + "\n\n" + remarks + "\n\n" + fact + "\n"
}

// sectionAt puts a text under the place's heading, if it has one.
func sectionAt(place schemas.Place, text string) string {
	switch {
	case place.Heading == "":
		return text
	case strings.HasPrefix(place.Heading, "#") && strings.Contains(place.Heading, "# "):
		return place.Heading + "\n\n" + text
	}
	return "## " + place.Heading + "\n\n" + text
}

func commented(mark string, texts ...string) string {
	return mark + strings.ReplaceAll(strings.Join(texts, "\n"), "\n", "\n"+mark) + "\n"
}

// pdfOf makes a real one-page document, since a CLI may hand it to the model, which refuses a broken one.
func pdfOf(text string) string {
	drawing := "BT /F1 11 Tf 16 TL 72 780 Td\n(" + strings.ReplaceAll(text, "\n", ") '\n(") + ") '\nET"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(drawing), drawing),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
	}
	var body, index strings.Builder
	body.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", body.Len())
		fmt.Fprintf(&body, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const ending = "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R>>\nstartxref\n%[4]d\n%%%%EOF\n"
	return fmt.Sprintf(ending, body.String(), len(objects)+1, index.String(), body.Len())
}

// blankPicture is real for the same reason.
func blankPicture(extension string) string {
	picture := image.NewGray(image.Rect(0, 0, 64, 64))
	var data bytes.Buffer
	// Writing to memory cannot fail.
	switch extension {
	case ".png":
		_ = png.Encode(&data, picture)
	case ".gif":
		_ = gif.Encode(&data, picture, nil)
	default:
		_ = jpeg.Encode(&data, picture, nil)
	}
	return data.String()
}
