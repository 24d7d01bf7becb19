package canary

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that a ledger's zone means the same on every machine

	"github.com/vaultgate/migrate/schemas"
)

// offsetLayout is how a zone with no name is written.
const offsetLayout = "-07:00"

// now is the time, unless MIGRATE_NOW sets another.
func now() (at time.Time, clockSet bool, err error) {
	text := os.Getenv("MIGRATE_NOW")
	if text == "" {
		return time.Now().UTC(), false, nil
	}
	at, err = time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}, true, fmt.Errorf("MIGRATE_NOW is %q; write it as in 2030-01-02T09:30:00Z", text)
	}
	return at.UTC(), true, nil
}

// normaliseCalendar checks and tidies a calendar, and fixes its zone to this machine's if it names none.
func normaliseCalendar(calendar *schemas.Calendar) error {
	if calendar.Zone == "" || calendar.Zone == "Local" {
		calendar.Zone = localZone()
	}
	if _, err := location(calendar.Zone); err != nil {
		return fmt.Errorf("no time zone is called %q; use a name such as Europe/Lisbon", calendar.Zone)
	}
	weekend, err := parseWeekend(calendar.Weekend)
	if err != nil {
		return err
	}
	calendar.Weekend = weekend
	for _, date := range calendar.Holidays {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return fmt.Errorf("the holiday %q is not a date such as 2030-12-25", date)
		}
	}
	return nil
}

func parseWeekend(typed []string) ([]string, error) {
	var weekend []string
	for _, name := range typed {
		if name == "none" {
			continue
		}
		day, found := parseWeekday(name)
		if !found {
			return nil, fmt.Errorf("no day is called %q; write the weekend as in sat,sun, or as none", name)
		}
		weekend = append(weekend, dayName(day))
	}
	slices.Sort(weekend)
	weekend = slices.Compact(weekend)
	if len(weekend) == 7 {
		return nil, errors.New("a weekend of seven days leaves no working day")
	}
	return weekend, nil
}

// parseWeekday takes the first three or more letters of a day's name.
func parseWeekday(typed string) (day time.Weekday, found bool) {
	if len(typed) < 3 {
		return 0, false
	}
	prefix := strings.ToLower(strings.TrimSpace(typed))
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.HasPrefix(strings.ToLower(day.String()), prefix) {
			return day, true
		}
	}
	return 0, false
}

func dayName(day time.Weekday) string { return strings.ToLower(day.String()[:3]) }

// localZone prefers a name, which follows the clocks when they change, to an offset.
func localZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		link, _ := os.Readlink("/etc/localtime")
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	_, err := time.LoadLocation(name)
	if err == nil && name != "" && name != "Local" {
		return name
	}
	return time.Now().Format(offsetLayout)
}

func location(zone string) (*time.Location, error) {
	if at, err := time.Parse(offsetLayout, zone); err == nil {
		_, offset := at.Zone()
		return time.FixedZone(zone, offset), nil
	}
	return time.LoadLocation(zone)
}

// days lists the dates from the start to the last task, or to today if that is soon after.
func (c *Canary) days(at time.Time) ([]schemas.Day, error) {
	const longestIdle = 14 * 24 * time.Hour
	zone, err := location(c.terms.Calendar.Zone)
	if err != nil {
		return nil, err
	}
	first := dateIn(zone, c.started)
	last := first
	tasksOn := map[time.Time]int{}
	for _, task := range c.tasks {
		if !task.Counts() {
			continue
		}
		date := dateIn(zone, task.Time)
		tasksOn[date]++
		if date.After(last) {
			last = date
		}
	}
	today := dateIn(zone, at)
	if c.decision == "" && today.After(last) && today.Sub(last) <= longestIdle {
		last = today
	}

	var days []schemas.Day
	for date := first; !date.After(last); date = date.AddDate(0, 0, 1) {
		days = append(days, schemas.Day{
			Date:    date.Format(time.DateOnly),
			Tasks:   tasksOn[date],
			Working: isWorkingDay(c.terms.Calendar, date),
		})
	}
	return days, nil
}

// dateIn gives a moment's date in a zone. It is midnight in UTC, where every day has the same length.
func dateIn(zone *time.Location, at time.Time) time.Time {
	year, month, day := at.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func isWorkingDay(calendar schemas.Calendar, date time.Time) bool {
	return !slices.Contains(calendar.Weekend, dayName(date.Weekday())) &&
		!slices.Contains(calendar.Holidays, date.Format(time.DateOnly))
}

// ParseDay reads a date in the canary's zone, or a full time. A date stands for a moment on it within the canary.
func (c *Canary) ParseDay(text string) (time.Time, error) {
	zone, err := location(c.terms.Calendar.Zone)
	if err != nil {
		return time.Time{}, err
	}
	present, _, err := now()
	if err != nil {
		return time.Time{}, err
	}
	// On the first and last days, noon may lie outside the canary.
	for _, edge := range []time.Time{present, c.started} {
		if text == edge.In(zone).Format(time.DateOnly) {
			return c.checkWithin(text, edge, present)
		}
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return c.checkWithin(text, at, present)
	}
	// Noon is used since a day has no midnight where the clocks change then.
	noon, err := time.ParseInLocation(time.DateTime, text+" 12:00:00", zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a date such as 2030-01-02", text)
	}
	return c.checkWithin(text, noon, present)
}

func (c *Canary) checkWithin(typed string, at, present time.Time) (time.Time, error) {
	if at.Before(c.started) || at.After(present) {
		return time.Time{}, fmt.Errorf("%s is not between the canary's start and now", typed)
	}
	return at.UTC(), nil
}
