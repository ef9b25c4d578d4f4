package main

import (
	"context"
	"errors"
	"os"
	"time"

	"jumpseat/internal/testbed"
)

// coldStart times the way from no process and no profile to the first observation.
func (b *bench) coldStart(ctx context.Context) (row, error) {
	url := b.site + "/counter"
	ours := func(dir string, start time.Time) (time.Duration, error) {
		a, err := startAgent(ctx, dir)
		if err != nil {
			return 0, err
		}
		err = a.expect(ctx, "open", args{"url": url}, count(0))
		took := time.Since(start)
		return took, errors.Join(err, a.close())
	}
	bare := func(dir string, start time.Time) (time.Duration, error) {
		bare, err := testbed.StartBare(ctx, dir)
		if err != nil {
			return 0, err
		}
		err = bareOpen(ctx, bare, url, count(0))
		took := time.Since(start)
		return took, errors.Join(err, bare.Close())
	}
	return b.compare("cold start to first observation", b.inFreshFolder(ours), b.inFreshFolder(bare))
}

func (b *bench) inFreshFolder(job func(dir string, start time.Time) (time.Duration, error)) side {
	return func() (time.Duration, error) {
		dir, err := os.MkdirTemp(b.dir, "")
		if err != nil {
			return 0, err
		}
		return job(dir, time.Now())
	}
}
