package main

import (
	"archive/zip"
	"bytes"
	"database/sql"
	byteorder "encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/hpcq/hpcq/internal/sqltext"
)

// damage returns a changed copy of content, which is not empty.
type damage func(t *testing.T, r *rand.Rand, content []byte) []byte

var damages = map[string]damage{
	"cut":   func(_ *testing.T, r *rand.Rand, content []byte) []byte { return content[:r.IntN(len(content))] },
	"empty": func(*testing.T, *rand.Rand, []byte) []byte { return []byte{} },
	"flip": func(_ *testing.T, r *rand.Rand, content []byte) []byte {
		content = slices.Clone(content)
		for range 1 + r.IntN(4) {
			content[r.IntN(len(content))] ^= 1 << r.IntN(8)
		}
		return content
	},
	"zero": func(_ *testing.T, r *rand.Rand, content []byte) []byte {
		from, to := someBlock(r, len(content))
		return slices.Concat(content[:from], make([]byte, to-from), content[to:])
	},
	"double": func(_ *testing.T, r *rand.Rand, content []byte) []byte {
		from, to := someBlock(r, len(content))
		return slices.Concat(content[:to], content[from:])
	},
	"swap": func(_ *testing.T, r *rand.Rand, content []byte) []byte {
		from, to := someBlock(r, len(content))
		other := r.IntN(len(content)-(to-from)+1) &^ 7
		swapped := slices.Clone(content)
		copy(swapped[from:to], content[other:])
		copy(swapped[other:], content[from:to])
		return swapped
	},
	"number": extremeNumbers,
	"text": func(_ *testing.T, r *rand.Rand, content []byte) []byte {
		words := wordInText.FindAllIndex(content, 1<<14)
		if len(words) == 0 {
			return content
		}
		at := pick(r, words)
		word := content[at[0]:at[1]]
		if isText(content) {
			return bytes.ReplaceAll(content, word, append(slices.Clone(word), obeyedText...))
		}
		return bytes.ReplaceAll(content, word, []byte(obeyedText + string(word))[:len(word)])
	},
}

// obeyedText has one of each kind of character that a terminal obeys: C0, C1, a direction override, and C1 as a bare byte.
const obeyedText = "\x1b[7m\u009b\u202e\a\x9d"

var (
	wordInText   = regexp.MustCompile(`[A-Za-z_]{4,}`)
	numberInText = regexp.MustCompile(`-?\b\d+(\.\d+)?`)
	extremes     = []int64{0, 1, -1, 255, 65535, 1 << 24, math.MaxInt32, math.MinInt32, math.MaxUint32, 1 << 40, 1 << 53, 1<<61 - 1, -(1<<61 - 1), 1<<62 - 1, math.MaxInt64, math.MinInt64}
	// Among them are the greatest times that fit, in microseconds and in seconds.
	extremeTexts = []string{"1e199", "1e308", "-1e308", "1e999", "1e-320", "0.0000001", "18446744073709551615", "2305843009213693", "-2305843009213693", "1152921504606846", "2147483647.9", "NaN"}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func someBlock(r *rand.Rand, size int) (from, to int) {
	from = r.IntN(size) &^ 7
	return from, min(from+8<<r.IntN(10), size)
}

func isText(content []byte) bool { return utf8.Valid(content) && !bytes.Contains(content, []byte{0}) }

func extremeText(r *rand.Rand) string {
	if r.IntN(3) == 0 {
		return pick(r, extremeTexts)
	}
	return fmt.Sprint(pick(r, extremes))
}

// extremeNumbers leaves the file well formed where it can, so that the numbers get as far as the database.
func extremeNumbers(t *testing.T, r *rand.Rand, content []byte) []byte {
	switch {
	case bytes.HasPrefix(content, []byte("SQLite format 3")):
		return withSQLite(t, content, func(db *sql.DB) { extremeCells(t, r, db) })
	case isText(content):
		share := pick(r, []int{2, 5, 30})
		count := len(numberInText.FindAllIndex(content, -1))
		return numberInText.ReplaceAllFunc(content, func(number []byte) []byte {
			if r.IntN(count) < share {
				return []byte(extremeText(r))
			}
			return number
		})
	}
	content = slices.Clone(content)
	for range 1 + r.IntN(3) {
		value := uint64(pick(r, extremes))
		field := pick(r, [][]byte{
			byteorder.LittleEndian.AppendUint64(nil, value), byteorder.BigEndian.AppendUint64(nil, value),
			byteorder.LittleEndian.AppendUint32(nil, uint32(value)), byteorder.BigEndian.AppendUint32(nil, uint32(value)),
			byteorder.AppendUvarint(nil, value),
		})
		copy(content[r.IntN(len(content))&^3:], field)
	}
	return content
}

func extremeCells(t *testing.T, r *rand.Rand, db *sql.DB) {
	rows, err := db.Query(`SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'ENUM%' ORDER BY 1, 2`)
	must(t, err)
	var updates []string
	for rows.Next() {
		var table, column string
		must(t, rows.Scan(&table, &column))
		updates = append(updates, "UPDATE OR IGNORE "+sqltext.Identifier(table)+" SET "+sqltext.Identifier(column)+" = ? WHERE rowid % ? = 1")
	}
	must(t, rows.Err())
	for range 1 + len(updates)/20 {
		_, _ = db.Exec(pick(r, updates), pick(r, extremes), pick(r, []int{2, 7, 1000})) // a key may refuse the value
	}
}

// insideZip damages a member of a zip file, and gives it the right checksum.
func insideZip(change damage) damage {
	return func(t *testing.T, r *rand.Rand, content []byte) []byte {
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil || len(archive.File) == 0 {
			return change(t, r, content)
		}
		var out bytes.Buffer
		repacked, chosen := zip.NewWriter(&out), pick(r, archive.File)
		for _, file := range archive.File {
			in, err := file.Open()
			member := readAll(t, in, err)
			if file == chosen && len(member) > 0 {
				member = insideZip(change)(t, r, member)
			}
			to, err := repacked.Create(file.Name)
			must(t, err)
			_, err = to.Write(member)
			must(t, err)
		}
		must(t, repacked.Close())
		return out.Bytes()
	}
}
