package reference

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/hpcq/hpcq/internal/output"
	"github.com/hpcq/hpcq/query"
)

//go:embed intro.md
var intro string

// manual returns the text of docs/sql.md.
func manual() string {
	var b strings.Builder
	b.WriteString("<!-- Generated from internal/reference/intro.md, schemas/ and query/views/ by: go test ./internal/reference -update -->\n\n")
	b.WriteString(intro)
	for _, section := range sections {
		fmt.Fprintf(&b, "\n## %s\n\n", section.title)
		objects := ofKind(section.kind)
		links := make([]string, len(objects))
		for i, object := range objects {
			links[i] = fmt.Sprintf("[%s](#%[1]s)", object.Name)
		}
		b.WriteString(strings.Join(links, " · ") + "\n")
		for _, object := range objects {
			writeObject(&b, object)
		}
	}
	return b.String()
}

func writeObject(b *strings.Builder, object query.Object) {
	fmt.Fprintf(b, "\n### %s\n\n", object.Name)
	switch {
	case object.Returns != "":
		fmt.Fprintf(b, "`%s` returns %s.\n\n", signature(object), object.Returns)
	case object.Params != nil:
		fmt.Fprintf(b, "`FROM %s`\n\n", signature(object))
	}
	b.WriteString(output.MarkdownText(object.Doc) + "\n")
	if object.Params != nil {
		b.WriteString("\n")
	}
	for _, param := range object.Params {
		fmt.Fprintf(b, "- `%s`: %s\n", param.Name, output.MarkdownText(param.Doc))
	}
	if object.Columns != nil {
		b.WriteString("\n| Column | Type | Meaning |\n|---|---|---|\n")
	}
	for _, column := range object.Columns {
		fmt.Fprintf(b, "| `%s` | %s | %s |\n", column.Name, column.Type, output.MarkdownText(column.Doc))
	}
}
