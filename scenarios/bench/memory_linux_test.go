package bench

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

func procFile(pid int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // parsing it fails the run
	return string(content)
}

var anonymous = regexp.MustCompile(`RssAnon:\s+(\d+)`)

// watchMemory samples a process's anonymous resident memory until peak is called.
func watchMemory(b testing.TB, pid int) (peak func() (megabytes float64)) {
	watching, stop := context.WithCancel(b.Context())
	result := make(chan float64, 1)
	go func() {
		var most float64
		for ticks := time.Tick(20 * time.Millisecond); watching.Err() == nil; <-ticks {
			if found := anonymous.FindStringSubmatch(procFile(pid, "status")); found != nil {
				kilobytes, _ := strconv.ParseFloat(found[1], 64)
				most = max(most, kilobytes*1024/1e6)
			}
		}
		result <- most
	}()
	return func() float64 { stop(); return <-result }
}

func cpuSeconds(b *testing.B, pid int) float64 {
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	user, err := strconv.ParseFloat(fields[11], 64)
	Check(b, err)
	system, err := strconv.ParseFloat(fields[12], 64)
	Check(b, err)
	return (user + system) / 100
}
