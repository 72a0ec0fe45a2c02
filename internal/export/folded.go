package export

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/text"
)

func writeFolded(ctx context.Context, out *bufio.Writer, source Source) (Result, error) {
	p, err := source.profile(ctx, nil)
	if err != nil {
		return Result{}, err
	}
	all := functionPaths(p)
	all.metrics, all.self = all.metrics[:1], all.self[:1]
	names := make([]string, len(all.Frames()))
	for id, f := range all.Frames() {
		// The format has no escapes, and readers take a line that begins with # for a comment.
		if names[id] = strings.ReplaceAll(text.Safe(f.Name), ";", ":"); strings.HasPrefix(f.Name, "#") {
			names[id] = " " + names[id]
		}
	}
	var rounded rounder
	count, err := all.each(ctx, func(id cct.ID, path []cct.ID) {
		if id == cct.Root {
			path = []cct.ID{id}
		}
		separator := ""
		for _, step := range path {
			_, _ = out.WriteString(separator)
			_, _ = out.WriteString(names[all.FrameID(step)])
			separator = ";"
		}
		fmt.Fprintln(out, "", number(rounded.round(all.self[0][id])))
	})
	return pathsResult(p, count, all.metrics), err
}
