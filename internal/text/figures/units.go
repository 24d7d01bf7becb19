package figures

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// measure is what a unit measures. A bare number has none.
type measure string

const (
	money       measure = "money"
	share       measure = "share"
	power       measure = "power"
	energy      measure = "energy"
	length      measure = "length"
	mass        measure = "mass"
	volume      measure = "volume"
	duration    measure = "duration"
	temperature measure = "temperature"
	pressure    measure = "pressure"
	storage     measure = "storage"
	clock       measure = "time of day"
)

// unit is worth size of its measure's base unit, counted from zero.
type unit struct {
	measure    measure
	size, zero float64
}

func (u unit) inBase(value float64) float64 {
	if u.measure == "" {
		return value
	}
	return (value - u.zero) * u.size
}

const day = 24 * 60 * 60

var (
	currency   = unit{measure: money, size: 1}
	clockTime  = unit{measure: clock, size: 1}
	fahrenheit = unit{measure: temperature, size: 5.0 / 9, zero: 32}
	units      = unitsByName()
)

func unitsByName() map[string]unit {
	sizes := map[measure]map[string]float64{
		money:  {"pound dollar euro gbp usd eur £ $ €": 1, "p pence cent": 0.01},
		share:  {"% percent percentage": 0.01},
		power:  {"w watt": 1, "kw kilowatt": 1e3, "mw megawatt": 1e6},
		energy: {"wh": 1, "kwh kilowatthour": 1e3, "mwh": 1e6},
		length: {
			"mm millimetre millimeter": 1e-3, "cm centimetre centimeter": 0.01, "m metre meter": 1,
			"km kilometre kilometer": 1e3, "inch inches": 0.0254, "ft foot feet": 0.3048, "mile": 1609.344,
		},
		mass:   {"mg milligram": 1e-3, "g gram": 1, "kg kilo kilogram": 1e3, "tonne": 1e6, "lb": 453.59237, "oz": 28.3495},
		volume: {"ml millilitre milliliter": 1e-3, "l litre liter": 1, "m³ cubicmetre cubicmeter": 1e3},
		duration: {
			"ms millisecond": 1e-3, "sec second": 1, "min minute": 60, "h hr hour": 3600, "day": day,
			"wk week": 7 * day, "month": 365.25 * day / 12, "yr year": 365.25 * day,
		},
		temperature: {"° °c ℃ c degree celsius": 1},
		pressure:    {"bar": 1, "mbar millibar": 1e-3, "kpa": 0.01, "psi": 0.0689476},
		storage:     {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
	}
	byName := map[string]unit{"°f": fahrenheit, "℉": fahrenheit, "fahrenheit": fahrenheit, "degreesf": fahrenheit}
	for measure, spellings := range sizes {
		for names, size := range spellings {
			for name := range strings.FieldsSeq(names) {
				byName[name] = unit{measure: measure, size: size}
			}
		}
	}
	return byName
}

var (
	currencyBefore = regexp.MustCompile(`(?:[£$€¥₹]|\b(?:GBP|USD|EUR)) ?$`)
	multiplier     = regexp.MustCompile(`^(?:[kKmM]|bn|[ \n\x{a0}](?:dozen|hundred|thousand|million|billion|bn))\b`)
	unitAfter      = regexp.MustCompile(`^[*_]*[ \n\x{a0}\x{2009}\x{202f}-]?((?i:per cent\b|cubic \pL+|kilowatt.hours?|` +
		`degrees f(?:ahrenheit)?\b|° ?[cf]\b)|[%°℃℉£$€]|\p{Latin}+[²³]?)`)
	// nameBefore ends the start of a name such as CO2, v1.2 or HX-4471.
	nameBefore = regexp.MustCompile(`(?:[A-Za-wyz]|[A-Za-z]x|\b[A-Z]{2,}(?:-\d+)*-|[#^]|\w_)$`)
	unitJoints = strings.NewReplacer(" ", "", "-", "")
)

// takeUnit widens a number to its currency, its multiplier and its unit.
func (f *Figure) takeUnit(text string) {
	before := behind(text, f.Start)
	before = before[max(0, len(before)-16):] // The patterns are slow on more.
	sign := currencyBefore.FindString(before)
	switch {
	case sign != "":
		f.unit = currency
		f.Start -= len(sign)
	case f.form == inDigits && nameBefore.MatchString(before):
		f.form = inPassing
	case strings.HasSuffix(before, " .") && len(f.values) > 0: // as in ".5"
		f.values = append(f.values, parse("."+text[f.Start:f.End]))
	}
	f.takeMultiplier(ahead(text, f.End))
	match := unitAfter.FindStringSubmatch(ahead(text, f.End))
	if match == nil || f.unit.measure != "" {
		return
	}
	if named, isUnit := unitNamed(match[1]); isUnit {
		f.unit = named
		f.End += len(match[0])
		return
	}
	if next, _ := utf8.DecodeRuneInString(text[f.End:]); unicode.IsUpper(next) { // a name such as 3D
		f.form = inPassing
	}
}

func unitNamed(name string) (named unit, isUnit bool) {
	name = unitJoints.Replace(strings.ToLower(name))
	named, isUnit = units[name]
	if !isUnit {
		named, isUnit = units[strings.TrimSuffix(name, "s")]
	}
	return named, isUnit
}

func (f *Figure) takeMultiplier(after string) {
	written := multiplier.FindString(after)
	name := strings.ToLower(strings.TrimSpace(written))
	if name == "" || len(f.values) == 0 {
		return
	}
	if written == "m" && f.unit != currency { // It may be metres, minutes or millions.
		f.values = append(f.values, f.values[0]*1e6)
		f.parts = []float64{f.values[0]}
		return
	}
	scale := scales[name] + map[string]float64{"k": 1e3, "m": 1e6, "bn": 1e9}[name]
	f.values = []float64{f.values[0] * scale}
	f.step *= scale
	f.isRescaled = true
	f.End += len(written)
}
