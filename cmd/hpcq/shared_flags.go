package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hpcq/hpcq/internal/numbers"
	"github.com/hpcq/hpcq/internal/rundb"
)

// parsedFlag is a flag that is checked as it is read, so that all mistakes are told alike.
type parsedFlag struct {
	text string // as it was given, which is how --launcher hands it on
	set  func(string) error
}

func (f *parsedFlag) String() string { return f.text }
func (f *parsedFlag) Type() string   { return "value" }

func (f *parsedFlag) Set(value string) error {
	f.text = value
	return f.set(value)
}

func addParsed(command *cobra.Command, name, usage, initial string, set func(string) error) {
	command.Flags().Var(&parsedFlag{initial, set}, name, usage)
	complete(command, name, cobra.NoFileCompletions)
}

// addCount adds a flag for a whole number that is not negative.
func addCount(command *cobra.Command, count *int, name string, initial int, usage string) {
	*count = initial
	addParsed(command, name, usage, strconv.Itoa(initial), func(value string) (err error) {
		if *count, err = strconv.Atoi(value); err != nil || *count < 0 {
			return errors.New("it takes a whole number from 0 on")
		}
		return nil
	})
}

func addCountWithin(command *cobra.Command, count *int, name string, initial, least, most int, usage string) {
	*count = initial
	addParsed(command, name, usage, strconv.Itoa(initial), func(value string) (err error) {
		if *count, err = strconv.Atoi(value); err != nil || *count < least || *count > most {
			return fmt.Errorf("it takes a whole number from %d to %d", least, most)
		}
		return nil
	})
}

func addTop(command *cobra.Command, top *int, initial int) {
	addCount(command, top, "top", initial, "print at most `N` rows of a list, or all for 0; JSON has all")
}

func addThreshold(command *cobra.Command, percent *float64, initial float64) {
	*percent = initial
	addParsed(command, "threshold", "hide the rows below `PERCENT` of the total", strconv.FormatFloat(initial, 'g', -1, 64)+"%", func(value string) (err error) {
		*percent, err = strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
		if isPercentage := *percent >= 0 && *percent <= 100; err != nil || !isPercentage {
			return errors.New("it takes a percentage from 0 to 100, such as 5%")
		}
		return nil
	})
}

func addRanks(command *cobra.Command, ranges *[]rundb.RankRange) {
	addParsed(command, "rank", "count only these `RANKS`, such as 2 or 0-3,8", "", func(list string) error {
		ranks, ok := numbers.Parse(list)
		for _, r := range ranks {
			*ranges, ok = append(*ranges, rundb.RankRange{First: int32(r.First), Last: int32(r.Last)}), ok && r.Last <= math.MaxInt32
		}
		if !ok {
			return errors.New("it takes ranks such as 2 or 0-3,8")
		}
		return nil
	})
}

func addAllThreads(command *cobra.Command, all *bool) {
	command.Flags().BoolVar(all, "all-threads", false, "count the idle threads too, which only wait in a runtime's event loop")
}

func addRegex(command *cobra.Command, regex **regexp.Regexp, name, usage string) {
	addParsed(command, name, usage, "", func(pattern string) (err error) {
		if *regex = nil; pattern != "" {
			*regex, err = regexp.Compile(pattern)
		}
		return err
	})
}

func addTheme[T ~string](command *cobra.Command, themes ...T) *T {
	return addChoice(command, "theme", "suit the colours to the background `THEME`", themes...)
}

func addListings(command *cobra.Command, files *[]string) {
	command.Flags().StringArrayVar(files, "sass", nil, "take the SASS of sampled kernels from `FILE`, saved by nvdisasm or cuobjdump; may be repeated")
}
