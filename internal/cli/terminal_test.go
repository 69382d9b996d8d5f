//go:build unix

package cli_test

import (
	"bufio"
	"context"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/cli"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep/sweeptest"
)

// atTerminal runs a sweep on a pseudo-terminal, and calls answer when it asks.
func atTerminal(ctx context.Context, t *testing.T, cloud *sweeptest.Memory, answer func() string) (int, string) {
	t.Helper()
	user, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer user.Close()
	defer tty.Close()
	code := make(chan int, 1)
	go func() {
		app := cli.App{Clouds: []sweep.Cloud{cloud.Cloud()}, In: tty, Out: tty, Err: tty}
		code <- app.Run(ctx, strings.Fields("sweep"+target))
		if _, err := tty.WriteString("\x00"); err != nil {
			t.Error(err)
		}
	}()
	var seen strings.Builder
	for screen := bufio.NewReader(user); ; {
		b, err := screen.ReadByte()
		if err != nil || b == 0 {
			return <-code, seen.String()
		}
		if seen.WriteByte(b); strings.HasSuffix(seen.String(), "to go ahead: ") {
			if _, err := user.WriteString(answer()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestOnlyYesConfirms(t *testing.T) {
	for answer, left := range map[string]string{"yes\n": "lookalike", "y\n": untouched, "\n": untouched, "\x04": untouched} {
		cloud := estate()
		code, screen := atTerminal(t.Context(), t, cloud, func() string { return answer })
		if cloud.IDs() != left || (code == 0) != (left != untouched) {
			t.Errorf("answer %q: status %d and %q left:\n%s", answer, code, cloud.IDs(), screen)
		}
	}
}

func TestWhatAppearsAfterThePlanWasShownStays(t *testing.T) {
	cloud := estate()
	code, screen := atTerminal(t.Context(), t, cloud, func() string {
		cloud.Edit(func(w *sweeptest.World) { w.Things = append(w.Things, sweeptest.Thing{ID: "late", Cluster: "c1"}) })
		return "yes\n"
	})
	if code != 1 || cloud.IDs() != "lookalike late" || !strings.Contains(screen, "not in the confirmed plan") {
		t.Errorf("status %d and %q left:\n%s", code, cloud.IDs(), screen)
	}
}

func TestInterruptStopsCleanly(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	cloud := estate()
	if code, screen := atTerminal(ctx, t, cloud, func() string { interrupt(); return "" }); code != 1 || cloud.IDs() != untouched {
		t.Errorf("at the prompt: status %d and %q left:\n%s", code, cloud.IDs(), screen)
	}

	ctx, interrupt = context.WithCancel(t.Context())
	cloud.Edit(func(w *sweeptest.World) {
		w.Refuse = func(ctx context.Context, id string) error {
			if id == "group" {
				interrupt()
			}
			return ctx.Err()
		}
	})
	code, screen := atTerminal(ctx, t, cloud, func() string { return "yes\n" })
	for _, want := range []string{"1 under way: delete thing group", "Still standing (1)", "So far, deleted 1 leftover", "run the command again"} {
		if code != 1 || !strings.Contains(screen, want) {
			t.Errorf("in the sweep: status %d, want %q in:\n%s", code, want, screen)
		}
	}
}

func TestColourFollowsNoColor(t *testing.T) {
	for value, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", value)
		_, screen := atTerminal(t.Context(), t, estate(), func() string { return "no\n" })
		if strings.Contains(screen, "\x1b[31m") != want {
			t.Errorf("with NO_COLOR=%q: %q", os.Getenv("NO_COLOR"), screen)
		}
	}
}
