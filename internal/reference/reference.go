// Package reference describes the tables, views and macros of SQL: as text for
// a terminal, and by examples. Its tests write the page docs/sql.md.
package reference

import (
	"fmt"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/query"
)

// sections gives the order and the titles of the kinds of object.
var sections = []struct{ kind, title string }{
	{query.KindView, "Views"}, {query.KindTableMacro, "Table macros"}, {query.KindMacro, "Macros"}, {query.KindTable, "Stored tables"},
	{query.KindResult, "Tables of analyses"},
}

const patternHelp = "A pattern is the end of a call path, such as 'main > ... > MPI_*': " +
	"names are whole or short, * stands for any text and ... for any frames."

// Find returns the object of a name, in any case.
func Find(name string) (query.Object, error) {
	var similar []string
	lower := strings.ToLower(name)
	for _, object := range query.Objects() {
		if object.Name == lower {
			return object, nil
		}
		if stem := lower[:min(len(lower), 4)]; len(stem) > 2 && strings.Contains(object.Name, stem) {
			similar = append(similar, object.Name)
		}
	}
	if similar == nil {
		return query.Object{}, fmt.Errorf("no table, view or macro is called %q; hpcq schema lists them", name)
	}
	return query.Object{}, fmt.Errorf("no table, view or macro is called %q; did you mean %s?", name, strings.Join(similar, " or "))
}

// List returns every object with the first sentence of its description.
func List(width int) string {
	var rows [][]string
	for _, section := range sections {
		rows = append(rows, []string{""}, []string{section.title})
		for _, object := range ofKind(section.kind) {
			rows = append(rows, []string{"  " + signature(object), summary(object)})
		}
	}
	return columns(rows[1:], width)
}

// Names returns the objects' names alone, by kind.
func Names(width int) string {
	var b strings.Builder
	for _, section := range sections {
		var names []string
		for _, object := range ofKind(section.kind) {
			names = append(names, signature(object))
		}
		b.WriteString(Group(section.title, names, width))
	}
	return b.String()
}

// Group returns a title with names below it.
func Group(title string, names []string, width int) string {
	return columns([][]string{{title}, {"", strings.Join(names, ", ")}}, width)
}

// Describe returns all that is known of an object.
func Describe(object query.Object, width int) string {
	title := signature(object) + ": " + object.Kind
	if object.Returns != "" {
		title += " that returns " + object.Returns
	}
	parts := []string{title + "\n" + paragraph(object.Doc, width)}
	var params, fields [][]string
	takesPattern := false
	for _, param := range object.Params {
		params = append(params, []string{"  " + param.Name, param.Doc})
		takesPattern = takesPattern || param.Name == "pattern"
	}
	for _, column := range object.Columns {
		fields = append(fields, []string{"  " + column.Name, column.Type, column.Doc})
	}
	if params != nil {
		parts = append(parts, "Parameters\n"+columns(params, width))
	}
	if fields != nil {
		parts = append(parts, "Columns\n"+columns(fields, width))
	}
	if takesPattern {
		parts = append(parts, paragraph(patternHelp, width))
	}
	return strings.Join(parts, "\n")
}

func ofKind(kind string) []query.Object {
	var objects []query.Object
	for _, object := range query.Objects() {
		if object.Kind == kind {
			objects = append(objects, object)
		}
	}
	return objects
}

func signature(object query.Object) string {
	if object.Params == nil {
		return object.Name
	}
	names := make([]string, len(object.Params))
	for i, param := range object.Params {
		names[i] = param.Name
	}
	return object.Name + "(" + strings.Join(names, ", ") + ")"
}

func summary(object query.Object) string {
	first, _, _ := strings.Cut(object.Doc, ". ")
	return strings.TrimSuffix(first, ".") + "."
}

func paragraph(s string, width int) string { return strings.Join(text.Wrap(s, width), "\n") + "\n" }

// columns aligns rows and wraps their last cells. A row of one cell is a heading.
func columns(rows [][]string, width int) string {
	const gap, minRoom = 2, 24
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], len(cell)+gap)
		}
	}
	var b strings.Builder
	for _, row := range rows {
		indent := 0
		for i, cell := range row[:len(row)-1] {
			b.WriteString(text.PadRight(cell, widths[i]))
			indent += widths[i]
		}
		lines := text.Wrap(row[len(row)-1], max(width-indent, minRoom))
		b.WriteString(strings.Join(lines, "\n"+strings.Repeat(" ", indent)) + "\n")
	}
	return b.String()
}
