package query

import "github.com/hpcq/hpcq/query/internal/duck"

// DuckDBVersion names the release of DuckDB, and so the dialect of SQL, that sessions run.
func DuckDBVersion() string { return duck.Version() }
