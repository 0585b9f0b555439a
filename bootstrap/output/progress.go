package output

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"loupe/bootstrap/client"
)

const barCells = 24

// Bar shows progress on one line of a terminal, and nothing anywhere else.
type Bar struct {
	On    *os.File
	shown int // cells; they are erased with spaces, since Windows' console prints escape sequences as text
}

// Show draws the bar over the last one.
func (b *Bar) Show(p client.Progress) { b.draw(progressLine(p)) }

func (b *Bar) draw(line string) {
	width, _, err := term.GetSize(int(b.On.Fd()))
	if err != nil { // it is no terminal
		return
	}
	if width > 0 {
		line, b.shown = line[:min(len(line), width-1)], min(b.shown, width-1) // a line that wraps cannot be drawn over
	}
	_, _ = fmt.Fprintf(b.On, "\r%-*s", b.shown, line)
	b.shown = len(line)
}

// Clear makes way for other output.
func (b *Bar) Clear() {
	if b.shown > 0 {
		_, _ = fmt.Fprintf(b.On, "\r%*s\r", b.shown, "")
		b.shown = 0
	}
}

// Beside returns a writer to out that first clears the bar, if they share the screen.
func (b *Bar) Beside(out *os.File) io.Writer {
	if !term.IsTerminal(int(out.Fd())) {
		return out
	}
	return clearing{b, out}
}

type clearing struct {
	bar *Bar
	out io.Writer
}

func (c clearing) Write(p []byte) (int, error) {
	c.bar.Clear()
	return c.out.Write(p)
}

func progressLine(p client.Progress) string {
	counts := fmt.Sprintf("%d scanned, %d found", p.ScannedRecords, p.TotalRecords)
	if p.TotalOffsets <= 0 {
		return counts
	}
	share := min(max(float64(p.CoveredOffsets)/float64(p.TotalOffsets), 0), 1)
	return fmt.Sprintf("[%-*s] %3d%%  %s", barCells, strings.Repeat("=", int(share*barCells)), int(share*100), counts)
}
