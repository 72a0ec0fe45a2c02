package hpcxml

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/hpcq/hpcq/ingest/internal/unpack"
)

// headBytes is how much of a file is looked at to recognise it.
const headBytes = 4096

var (
	opening          = regexp.MustCompile(`(?s)^\s*((<\?.*?\?>|<!--.*?-->)\s*)*<(!DOCTYPE\s+)?HPCToolkitExperiment\b`)
	declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
)

func isExperiment(head string) bool { return opening.Match(unpack.AsASCII([]byte(head))) }

// asUTF8 converts a file, which begins with head, from an encoding that no
// byte order mark announces.
func asUTF8(in io.Reader, head string) (io.Reader, error) {
	switch declared := declaredEncoding.FindStringSubmatch(head); {
	case strings.HasPrefix(head, "<\x00"):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(in), nil
	case strings.HasPrefix(head, "\x00<"):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(in), nil
	case declared == nil || strings.HasPrefix(strings.ToLower(declared[1]), "utf"):
		return in, nil
	default:
		source, err := htmlindex.Get(declared[1])
		if err != nil {
			return nil, fmt.Errorf("line 1: the encoding %q is not supported; save the file as UTF-8", declared[1])
		}
		return source.NewDecoder().Reader(in), nil
	}
}
