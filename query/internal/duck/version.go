package duck

import (
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// Version is that of the linked library, such as 2.0.0.
func Version() string { return strings.TrimPrefix(capi.LibraryVersion(), "v") }
