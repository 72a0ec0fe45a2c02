// Package catalog reads the definitions of views and macros from .sql files.
//
// A file is named after what it defines, and holds comments, then a body:
//
//	-- What it is for, on as many lines as it takes.
//	--
//	-- param NAME: its meaning
//	-- column NAME TYPE: its meaning, which may go on
//	--   on indented lines
//	SELECT ... FROM $db.spans
//
// With columns it is a view, or a table macro if it also has parameters. With
// "-- returns TYPE" instead, the body is the expression of a scalar macro. The
// body names every table, view and macro as $db.NAME, so that it serves for a
// second database too; functions written in Go take $db_number.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Field is a parameter or a column.
type Field struct {
	Name string
	Type string
	Doc  string
}

// Definition is a view or a macro.
type Definition struct {
	Name    string
	Doc     string
	Params  []Field
	Columns []Field
	Returns string
	body    string
}

var (
	paramLine   = regexp.MustCompile(`^param (\w+)(): (.+)$`)
	columnLine  = regexp.MustCompile(`^column (\w+) ([A-Z\[\]]+): (.+)$`)
	returnsLine = regexp.MustCompile(`^returns ([A-Z\[\]]+)$`)
	reference   = regexp.MustCompile(`\$db\.(\w+)`)
)

// Load reads the files that match a glob, in the order of their names.
func Load(files fs.FS, glob string) ([]*Definition, error) {
	paths, err := fs.Glob(files, glob)
	if err != nil {
		return nil, err
	}
	definitions := make([]*Definition, len(paths))
	for i, file := range paths {
		text, err := fs.ReadFile(files, file)
		if err == nil {
			definitions[i], err = parse(strings.TrimSuffix(path.Base(file), ".sql"), string(text))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return definitions, nil
}

func parse(name, text string) (*Definition, error) {
	d := &Definition{Name: name, body: text}
	doc := &d.Doc // what a plain line adds to
	addField := func(fields *[]Field, match []string) {
		*fields = append(*fields, Field{match[1], match[2], match[3]})
		doc = &(*fields)[len(*fields)-1].Doc
	}
	for strings.HasPrefix(d.body, "--") {
		var line string
		line, d.body, _ = strings.Cut(d.body[2:], "\n")
		line = strings.TrimPrefix(line, " ")
		if match := paramLine.FindStringSubmatch(line); match != nil {
			addField(&d.Params, match)
		} else if match := columnLine.FindStringSubmatch(line); match != nil {
			addField(&d.Columns, match)
		} else if match := returnsLine.FindStringSubmatch(line); match != nil {
			d.Returns = match[1]
		} else if doc == &d.Doc || strings.HasPrefix(line, " ") {
			*doc = strings.TrimSpace(*doc + " " + strings.TrimSpace(line))
		} else {
			return nil, fmt.Errorf("the comment %q is no param, column or returns line", line)
		}
	}
	if d.Doc == "" || (len(d.Columns) == 0) == (d.Returns == "") {
		return nil, errors.New("the comments must give a description, and either columns or what it returns")
	}
	return d, nil
}

// Body returns the text after the comments.
func (d *Definition) Body() string { return d.body }

// Needs returns the names that a body refers to.
func Needs(body string) []string {
	var names []string
	for _, match := range reference.FindAllStringSubmatch(body, -1) {
		names = append(names, match[1])
	}
	return names
}

// SQL returns the statement that creates d in a schema, whose name is already quoted.
func (d *Definition) SQL(schema string, dbNumber int) string {
	params := make([]string, len(d.Params))
	for i, param := range d.Params {
		params[i] = param.Name
	}
	head := "MACRO " + schema + "." + d.Name + "(" + strings.Join(params, ", ") + ") AS"
	switch {
	case d.Returns != "":
	case len(params) > 0:
		head += " TABLE"
	default:
		head = "VIEW " + schema + "." + d.Name + " AS"
	}
	return "CREATE " + head + "\n" + strings.NewReplacer("$db_number", strconv.Itoa(dbNumber), "$db", schema).Replace(d.body)
}
