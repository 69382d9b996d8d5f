package cli

import (
	"fmt"
	"slices"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// progress prints a line for each outcome. On a terminal, what is under way shows on a last
// line that is redrawn in place.
type progress struct {
	screen *screen
	// said holds the waits and retries already printed, so that a log gets each only once.
	said   map[[2]string]bool
	active []string
	drawn  bool
}

func (p *progress) show(event sweep.Event) {
	if p.said == nil {
		p.said = map[[2]string]bool{}
		p.screen.printf("\n")
	}
	p.clear()
	switch key := [2]string{string(event.Kind), event.Text}; event.Kind {
	case sweep.Started:
		p.active = append(p.active, event.Text)
	case sweep.Finished, sweep.Failed:
		p.finish(event.Text)
		p.screen.printf("%s\n", event)
	case sweep.Waiting, sweep.Retrying:
		if !p.said[key] {
			p.said[key] = true
			p.screen.printf("%s\n", p.screen.paint(faint, event.String()))
		}
	}
	p.draw()
}

func (p *progress) finish(step string) {
	p.active = slices.DeleteFunc(p.active, func(text string) bool { return text == step })
}

func (p *progress) draw() {
	if !p.screen.redraws || len(p.active) == 0 {
		return
	}
	line := []rune(fmt.Sprintf("%d under way: %s", len(p.active), sweep.Printable(p.active[0])))
	p.screen.printf("%s", p.screen.paint(faint, string(line[:min(len(line), p.screen.width-1)])))
	p.drawn = true
}

func (p *progress) clear() {
	if p.drawn {
		p.screen.printf("\r\x1b[K")
		p.drawn = false
	}
}
