package figures

import (
	"regexp"
	"slices"
	"strings"
)

// This file compares the signs that change what an amount means: its currency, or the minus of a temperature.

// unsignedAmount is an amount of money or a temperature, without its sign.
type unsignedAmount struct {
	measure measure
	amount  float64
}

var (
	// A hyphen after a digit or a letter makes a range or a name.
	minusBefore = regexp.MustCompile(`(?i)(?:(?:^|[\s(|*_~])[-−–]|\bminus )$`)
	minusAfter  = regexp.MustCompile(`^ (?:below (?:zero|freezing)|of frost)`)
	// currencyNames gives each sign's other spellings, in lower case.
	currencyNames = map[string][]string{"£": {"gbp"}, "$": {"usd", "dollar"}, "€": {"eur"}, "¥": nil, "₹": nil}
)

// signOf gives "-" or "+" for a temperature, and the currency of an amount of money if it names one.
func signOf(f Figure, text string) string {
	switch {
	case f.unit.measure == temperature && isBelowZero(f, text):
		return "-"
	case f.unit.measure == temperature:
		return "+"
	case f.unit.measure == money:
		return currencyIn(strings.ToLower(text[f.Start:f.End]))
	}
	return ""
}

func isBelowZero(f Figure, text string) bool {
	return minusBefore.MatchString(behind(text, f.Start)) || minusAfter.MatchString(ahead(text, f.End))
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

func (s *Sources) addSign(f Figure, text string) {
	sign := signOf(f, text)
	if sign != "" && len(f.values) > 0 {
		key := unsignedAmount{measure: f.unit.measure, amount: f.amount()}
		s.signs[key] = append(s.signs[key], sign)
	}
}

// hasOtherSign reports whether the sources give a figure's amount with a sign, and never with the one that it has.
func (j *judge) hasOtherSign(f Figure) bool {
	sign := signOf(f, j.text)
	if sign == "" || len(f.values) == 0 {
		return false
	}
	var given []string
	for _, s := range j.sources {
		given = append(given, s.signs[unsignedAmount{measure: f.unit.measure, amount: f.amount()}]...)
	}
	return len(given) > 0 && !slices.Contains(given, sign)
}
