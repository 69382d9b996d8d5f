package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// orderVariable holds the order of a child process, as JSON.
const orderVariable = "KUBESWEEP_BENCH_ORDER"

type mode string

const (
	scanning mode = "scan"
	sweeping mode = "sweep"
	// deleting goes through the provider's Delete, whose clock cannot be scaled.
	deleting mode = "delete"
)

// order is what a child process is to do. Its environment says where the cloud is.
type order struct {
	Cloud   string
	Mode    mode
	Account string
	Request sweep.Request
	Clock   sweep.Clock
	// Profile, if set, is the path of the profiles without an extension.
	Profile string
}

// outcome is what a child process measured.
type outcome struct {
	// Wall is on the cloud's clock, from before signing in to the verified end.
	Wall time.Duration
	// Peak is the largest resident size, in bytes.
	Peak int64
	// Found counts the leftovers and references that were listed, or removed.
	Found int
}

// serveIfChild does not return in a child process.
func serveIfChild() {
	encoded, ok := os.LookupEnv(orderVariable)
	if !ok {
		return
	}
	if err := serve(encoded); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func serve(encoded string) (err error) {
	var job order
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return fmt.Errorf("read %s: %w", orderVariable, err)
	}
	if job.Profile != "" {
		finish, startErr := startProfiles(job.Profile)
		if startErr != nil {
			return fmt.Errorf("start the profile: %w", startErr)
		}
		defer func() { err = errors.Join(err, finish()) }()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	start := time.Now()
	found, err := job.carryOut(ctx)
	if err != nil {
		return err
	}
	result := outcome{Wall: job.Clock.Since(start), Found: found}
	if result.Peak, err = peakMemory(); err != nil {
		return fmt.Errorf("read the peak memory: %w", err)
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func (o order) carryOut(ctx context.Context) (found int, err error) {
	all := platforms()
	cloud := all[slices.IndexFunc(all, func(p platform) bool { return p.cloud.Name == o.Cloud })].cloud
	if o.Mode == deleting {
		return 0, deleteResource(ctx, cloud, o)
	}
	session, err := cloud.Connect(ctx, nil, sweep.Link{Clock: o.Clock})
	if err != nil {
		return 0, err
	}
	job := sweep.Job{Session: session, Request: o.Request, Options: sweep.Options{Clock: o.Clock}}
	if o.Mode == scanning {
		plan, err := job.Scan(ctx)
		return len(plan.Leftovers()) + len(plan.References()), err
	}
	// Delete checks the account before it sweeps.
	if _, err := session.Account(ctx); err != nil {
		return 0, err
	}
	report, err := job.Sweep(ctx)
	if len(report.Failed) > 0 {
		err = fmt.Errorf("%w; the first is %s: %s", err, report.Failed[0].Object, report.Failed[0].Error)
	}
	return len(report.Deleted) + len(report.RemovedReferences), err
}

func startProfiles(path string) (finish func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	cpu, err := os.Create(filepath.Clean(path + ".cpu"))
	if err != nil {
		return nil, err
	}
	return func() error {
		pprof.StopCPUProfile()
		allocs, err := os.Create(filepath.Clean(path + ".allocs"))
		if err != nil {
			return err
		}
		return errors.Join(pprof.Lookup("allocs").WriteTo(allocs, 0), allocs.Close(), cpu.Close())
	}, pprof.StartCPUProfile(cpu)
}
