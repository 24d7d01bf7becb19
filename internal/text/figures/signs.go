package figures

import (
	"regexp"
	"slices"
	"strings"
)

// This file compares the signs that change what an amount means: its currency, and its minus.

// unsignedAmount is an amount without its signs.
type unsignedAmount struct {
	measure measure
	amount  float64
}

func (f Figure) unsigned() unsignedAmount {
	return unsignedAmount{measure: f.unit.measure, amount: f.amount()}
}

// side says on which side of zero an amount lies.
type side int

const (
	// eitherSide is for an amount whose words may do the work of a minus, as in "a loss of £40".
	eitherSide side = iota
	aboveZero
	belowZero
)

// signs are those with which an amount is written. Its currency is empty if it names none.
type signs struct {
	currency string
	side     side
}

// Sources with more negative amounts than this are accounts, in which a minus only marks what was spent.
const mostMinuses = 4

var (
	// A hyphen after a digit or a letter makes a range or a name.
	minusBefore = regexp.MustCompile(`(?i)(?:(?:^|[\s(|*_~,;=£$€])[-−–]|\bminus )$`)
	minusAfter  = regexp.MustCompile(`^ (?:below (?:zero|freezing)|of frost)`)
	// unclearBefore is a subtraction or a range, a list's dash with no space, or the bracket that accounts use.
	unclearBefore = regexp.MustCompile(`(?i)(?:\d\S* +(?:[-−–]|minus) ?|\n-|\()$`)
	downwardWord  = regexp.MustCompile(`(?i)\b(?:los[st]|f[ae]ll|drop|down|decl|decreas|reduc|shr[aiu]nk|cut|less|` +
		`lower|fewer|below|under|behind|short|negative|deficit|overdra|overspen|debt|debit|owe|owing|in the red|` +
		`spen[dt]|paid|pay|cost|expens|outgoing|withdr|refund|discount|sav(?:ed|ing\b)|off\b|` +
		`improv|faster|quicker|cheaper|smaller)`)
	// riseBefore outweighs a downward word, as in "costs rose by 12%".
	riseBefore = regexp.MustCompile(`(?i)\b(?:rose|risen|grew|grown|increased|up) by $`)
	// currencyNames gives each sign's other spellings, in lower case.
	currencyNames = map[string][]string{"£": {"gbp"}, "$": {"usd", "dollar"}, "€": {"eur"}, "¥": nil, "₹": nil}
)

func signsOf(f Figure, text string) signs {
	written := signs{side: sideOf(f, text)}
	if f.unit.measure == money {
		written.currency = currencyIn(strings.ToLower(text[f.Start:f.End]))
	}
	return written
}

func sideOf(f Figure, text string) side {
	before, after := behind(text, f.Start), ahead(text, f.End)
	hasMinus := minusBefore.MatchString(before)
	switch {
	case f.unit.measure == temperature && (hasMinus || minusAfter.MatchString(after)):
		return belowZero
	case f.unit.measure == temperature:
		return aboveZero
	case unclearBefore.MatchString(before):
		return eitherSide
	case hasMinus:
		return belowZero
	case riseBefore.MatchString(before):
		return aboveZero
	case downwardWord.MatchString(sentenceAround(before, after)):
		return eitherSide
	}
	return aboveZero
}

// sentenceAround joins the text on both sides of a figure, as far as a full stop.
func sentenceAround(before, after string) string {
	after, _, _ = strings.Cut(after, ". ")
	return before[strings.LastIndex(before, ". ")+1:] + " " + after
}

func currencyIn(written string) string {
	isWritten := func(name string) bool { return strings.Contains(written, name) }
	for sign, names := range currencyNames {
		if isWritten(sign) || slices.ContainsFunc(names, isWritten) {
			return sign
		}
	}
	return ""
}

func (s *Sources) addSigns(f Figure, text string) {
	if len(f.values) == 0 {
		return
	}
	written := signsOf(f, text)
	if written.side == belowZero && f.unit.measure != temperature {
		s.minuses++
	}
	if !slices.Contains(s.signs[f.unsigned()], written) {
		s.signs[f.unsigned()] = append(s.signs[f.unsigned()], written)
	}
}

// hasOtherSign reports whether the sources give a figure's amount with a sign, and never with the one that it has.
func (j *judge) hasOtherSign(f Figure) bool {
	if len(f.values) == 0 {
		return false
	}
	var currencies []string
	var sides []side
	for _, s := range j.sources {
		for _, given := range s.signs[f.unsigned()] {
			if given.currency != "" {
				currencies = append(currencies, given.currency)
			}
			if given.side == belowZero && s.minuses > mostMinuses && f.unit.measure != temperature {
				given.side = eitherSide
			}
			sides = append(sides, given.side)
		}
	}
	written := signsOf(f, j.text)
	hasOtherCurrency := written.currency != "" && len(currencies) > 0 && !slices.Contains(currencies, written.currency)
	mayAgree := written.side == eitherSide || slices.Contains(sides, eitherSide) || slices.Contains(sides, written.side)
	return hasOtherCurrency || len(sides) > 0 && !mayAgree
}
