// Package guard refuses the statements that would write a file or change a setting.
//
// DuckDB's own confinement keeps SQL away from all files but the database's,
// yet would let it overwrite those. Nor is the kind of a statement enough: a
// SELECT may hold a COPY in its WITH clause. So the text is checked as well.
package guard

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/query/internal/duck"
)

const (
	toSave      = "to save a result use --format and -o FILE"
	toAdd       = "to read a CSV file, a Parquet file or a second database use --with NAME=FILE"
	toConfigure = "use -j, --memory and --tmp, or SET VARIABLE for a value of your own"
	builtIn     = "the json, parquet and icu extensions are built in, and no other is loaded"
	inMemory    = "your own tables last for the session only; " + toSave
	noDynamic   = "write the query itself"
)

var allowedVerbs = []string{
	"(", "select", "from", "with", "values", "table", "pivot", "pivot_wider", "unpivot", "pivot_longer",
	"describe", "desc", "summarize", "show", "create", "drop", "alter", "insert", "update", "delete", "merge", "truncate",
}

// refusedVerbs says what to do instead of each statement.
var refusedVerbs = map[string]string{
	"copy": toSave + "; " + toAdd, "export": toSave,
	"attach": toAdd, "detach": toAdd, "import": toAdd, "connect": toAdd,
	"use":     "name a second database's tables as NAME.table",
	"install": builtIn, "load": builtIn, "force": builtIn,
	"set": toConfigure, "reset": toConfigure,
	"pragma":  "use DESCRIBE or SHOW TABLES, and -j, --memory and --tmp for settings",
	"call":    "use FROM function(...)",
	"prepare": "use CREATE MACRO", "execute": "use CREATE MACRO",
	"begin": inMemory, "start": inMemory, "commit": inMemory, "rollback": inMemory, "checkpoint": inMemory, "vacuum": inMemory,
}

// refusedFunctions write files, or run text that this check cannot see.
var refusedFunctions = map[string]string{
	"enable_logging": "use EXPLAIN ANALYZE", "enable_profiling": "use EXPLAIN ANALYZE", "write_log": toSave,
	"query": noDynamic, "json_execute_serialized_sql": noDynamic, "json_serialize_plan": "use EXPLAIN",
	"create_external_resource": toAdd, "destroy_external_resource": toAdd,
	"register_external_resource": toAdd, "register_external_resource_type": toAdd,
}

var errUnknown = errors.New("this statement is not allowed: SQL can query, and create tables, views and macros for the session")

// Check inspects the text of one statement, which must be sqltext.Plain, lest
// DuckDB see code where this sees a string. Unless it refuses it outright, it
// returns the test that DuckDB's reading of the statement must pass too, so
// that a misspelt statement gets DuckDB's syntax error.
func Check(statement string) (permit func(duck.Kind) error, err error) {
	code := sqltext.Code(statement)
	if err := checkInside(code); err != nil {
		return nil, err
	}
	inner := withoutExplain(code)
	verb := nameAt(inner, 0)
	kinds := []duck.Kind{duck.Select, duck.Change}
	switch {
	case len(code) > 0 && code[len(code)-1].Kind == sqltext.Unclosed:
		kinds = nil
	case (verb == "set" || verb == "reset") && nameAt(inner, 1) == "variable":
		kinds = []duck.Kind{duck.Set}
	case refusedVerbs[verb] != "":
		return nil, refusal(strings.ToUpper(verb), refusedVerbs[verb])
	case verb == "update" && nameAt(inner, 1) == "extensions":
		return nil, refusal("UPDATE EXTENSIONS", builtIn)
	case (verb == "create" || verb == "drop") && concernsSecret(inner):
		return nil, refusal("SECRET", toAdd)
	case !slices.Contains(allowedVerbs, verb):
		kinds = nil
	}
	if kinds != nil && len(inner) < len(code) {
		kinds = []duck.Kind{duck.Explain, duck.Select}
	}
	return func(kind duck.Kind) error {
		if !slices.Contains(kinds, kind) {
			return errUnknown
		}
		return nil
	}, nil
}

// checkInside looks for what may stand anywhere in a statement.
func checkInside(code []sqltext.Token) error {
	before := "" // the last token that is not an opening parenthesis
	for i, token := range code {
		name := token.Name()
		switch {
		case token.Is("copy") && nameAt(code, i-1) == "(" && (before == "as" || before == "materialized") && startsOperand(code, i+1):
			return refusal("COPY", toSave)
		case refusedFunctions[name] != "" && nameAt(code, i+1) == "(":
			return refusal(name+"()", refusedFunctions[name])
		case token.Kind == sqltext.Quoted && token.Text[0] != '\'' && nameAt(code, i-1) == "&" && nameAt(code, i-2) == "u":
			return refusal(`U&"..."`, "write the name itself")
		}
		if !token.Is("(") {
			before = name
		}
	}
	return nil
}

// startsOperand tells the statement COPY from a column called copy.
func startsOperand(code []sqltext.Token, i int) bool {
	return i < len(code) && (code[i].Kind != sqltext.Symbol || code[i].Is("(") || code[i].Is("$"))
}

// withoutExplain returns the statement that EXPLAIN [ANALYZE] [(options)] is about.
func withoutExplain(code []sqltext.Token) []sqltext.Token {
	if nameAt(code, 0) != "explain" {
		return code
	}
	code = code[1:]
	if word := nameAt(code, 0); word == "analyze" || word == "analyse" {
		code = code[1:]
	}
	if nameAt(code, 0) == "(" && !slices.Contains(allowedVerbs, nameAt(code, 1)) {
		code = code[slices.IndexFunc(code, func(t sqltext.Token) bool { return t.Is(")") })+1:]
	}
	return code
}

func concernsSecret(code []sqltext.Token) bool {
	i := 1
	for slices.Contains([]string{"or", "replace", "persistent", "temporary", "temp"}, nameAt(code, i)) {
		i++
	}
	return nameAt(code, i) == "secret"
}

func nameAt(code []sqltext.Token, i int) string {
	if i < 0 || i >= len(code) {
		return ""
	}
	return code[i].Name()
}

func refusal(what, instead string) error { return fmt.Errorf("%s is not allowed: %s", what, instead) }

var changesView = regexp.MustCompile(`^\w+ Error: (Can only (delete from|update|merge into) base table|\S+ is not an? table)`)

// Explain rewords DuckDB's own refusals. It returns other errors as they are.
func Explain(err error) error {
	switch message := err.Error(); {
	case strings.HasPrefix(message, "Permission Error"):
		return errors.New("SQL cannot open files: " + toAdd)
	case changesView.MatchString(message):
		return errors.New("a database or a view cannot be changed: work on a copy, made with CREATE TABLE name AS SELECT")
	default:
		return err
	}
}
