package tracing

import (
	"fmt"

	"github.com/hpcq/hpcq/ingest/internal/chromejson"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/text"
)

var repairs = map[chromejson.RepairKind]struct {
	kind *sink.ProblemKind
	what string
}{
	chromejson.BareQuote:   {sink.RepairedText, "quotes without an escape"},
	chromejson.BadEscape:   {sink.RepairedText, "backslashes without an escape"},
	chromejson.ControlByte: {sink.RepairedText, "control characters in strings"},
	chromejson.BadUTF8:     {sink.RepairedText, "bytes that are not UTF-8"},
	chromejson.StrayComma:  {sink.RepairedText, "stray or missing commas"},
	chromejson.BareWord:    {sink.RepairedText, "bare words such as nan"},
	chromejson.Garbage:     {sink.SkippedEvents, "text that is no event"},
}

// ReportRepairs records what the scanner had to mend in a Chrome trace. cut says what an early end does to the figures.
func ReportRepairs(out *sink.Sink, file string, result chromejson.Result, cut *sink.ProblemKind) {
	for _, r := range result.Repairs {
		if known, ok := repairs[r.Kind]; ok {
			out.Problem(known.kind, file, r.Count, "%s, first at byte %d", known.what, r.Offset)
		}
		if r.Kind != chromejson.Cut { // the reader tells what a BadNumber did to its event
			continue
		}
		detail := fmt.Sprintf("the text ends early, at byte %d, after %s", r.Offset, text.Count(result.Events, "whole event"))
		if r.Detail != "" {
			detail += " (" + r.Detail + ")"
		}
		out.Problem(cut, file, 1, "%s", detail)
	}
}
