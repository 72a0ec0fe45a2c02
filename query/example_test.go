package query_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	_, err = ingest.Ingest(ctx, []string{"../testdata/pytorch/generated-gpu"}, filepath.Join(dir, "run.hpcq"), ingest.Options{})
	check(err)
	db, err := query.Open(filepath.Join(dir, "run.hpcq"))
	check(err)
	defer db.Close()

	steps, err := query.ReadAll(ctx, db, schemas.Steps)
	check(err)
	fmt.Println(len(steps), "steps")

	session, err := query.NewSession(ctx, db, query.SessionOptions{})
	check(err)
	defer session.Close()
	check(session.Run(ctx, "SELECT short_name FROM kernels ORDER BY short_name", func(rows array.RecordReader) error {
		for rows.Next() {
			fmt.Println(rows.RecordBatch().Column(0))
		}
		return nil
	}))
	// Output:
	// 2 steps
	// ["gemm" "gemm_backward" "ncclDevKernel_Generic"]
}
