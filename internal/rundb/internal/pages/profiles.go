package pages

import (
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// EachProfile visits the profiles without the columns that a lane has no use for, which are half the work.
func EachProfile(db *store.DB, visit func(*schemas.Profile) error) error {
	t := newTable[schemas.Profile, schemas.Profile](db, schemas.Profiles, 0, nil)
	groups, err := t.groups()
	if err != nil {
		return err
	}
	var reader parquetio.PageReader[schemas.Profile]
	for _, group := range groups {
		pages, err := group.Pages()
		for i := 0; i < len(pages) && err == nil; i++ {
			var rows []schemas.Profile
			rows, err = reader.Read(&pages[i], "thread", "device", "stream", "gpu_context", "program", "recorded_name", "peer_id")
			for j := 0; j < len(rows) && err == nil; j++ {
				err = visit(&rows[j])
			}
		}
		if err != nil {
			return t.damaged(err)
		}
	}
	return nil
}
