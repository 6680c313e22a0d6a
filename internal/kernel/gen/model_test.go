package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// markedLoop returns, in ARM's syntax, the loop after the first mark of that name, without its branch.
func markedLoop(t *testing.T, file, mark string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	loop := regexp.MustCompile(`(?s)// ` + mark + `\n.*?\w+:\n(.*?)\tB(NE|GE)`).FindSubmatch(text)
	if err != nil || loop == nil {
		t.Fatalf("no loop is marked %q in %s: %v", mark, file, err)
	}
	body := string(loop[1])
	for pattern, arm := range map[string]string{
		`WORD \S+ // `:                  "",
		`(ADD|SUBS?) \$(\d+), R(\d+)`:   "$1 x$3, x$3, #$2",
		`MOVWU (\d+)\(R(\d+)\), R(\d+)`: "ldr w$3, [x$2, #$1]",
		`LSR \$(\d+), R(\d+), R(\d+)`:   "lsr x$3, x$2, #$1",
		`MOVHU R(\d+), R(\d+)`:          "uxth w$2, w$1",
		`CMP \$(\d+), R(\d+)`:           "cmp x$2, #$1",
	} {
		body = regexp.MustCompile(pattern).ReplaceAllString(body, arm)
	}
	return body
}

// cyclesPerMultiply is llvm-mca's figure for a loop, divided by its number of fmla instructions.
func cyclesPerMultiply(t *testing.T, cpu, loop string) float64 {
	t.Helper()
	const iterations = 200
	cmd := exec.CommandContext(t.Context(), "llvm-mca", "-mtriple=aarch64", "-mcpu="+cpu, fmt.Sprint("-iterations=", iterations))
	cmd.Stdin = strings.NewReader(loop)
	out, err := cmd.CombinedOutput()
	total := regexp.MustCompile(`Total Cycles:\s+(\d+)`).FindSubmatch(out)
	if err != nil || total == nil || strings.Contains(string(out), "error") {
		t.Fatalf("llvm-mca (Debian package llvm): %v\n%s", err, out)
	}
	cycles, _ := strconv.ParseFloat(string(total[1]), 64)
	return cycles / iterations / float64(strings.Count(loop, "fmla"))
}

// The peak is that of a loop of nothing but independent multiplications, in the same model.
func TestMatrixLoopInModelsOfARMCores(t *testing.T) {
	var bare strings.Builder
	for sum := range 24 {
		fmt.Fprintf(&bare, "fmla v%d.4s, v30.4s, v31.s[0]\n", sum)
	}
	dense, sparse := markedLoop(t, "../zinterleaved_arm64.s", "multiply 6x2"), markedLoop(t, "../zplanar_arm64.s", "sparse 4x3")
	for cpu, least := range map[string]float64{"cortex-a57": 0.85, "cortex-a53": 0.6} {
		peak := cyclesPerMultiply(t, cpu, bare.String())
		share := peak / cyclesPerMultiply(t, cpu, dense)
		t.Logf("%s: peak %.2f cycles for each fmla; dense loop %.0f%% of that, sparse loop %.0f%%",
			cpu, peak, 100*share, 100*peak/cyclesPerMultiply(t, cpu, sparse))
		if share < least {
			t.Errorf("%s: the dense loop is under %.0f%% of the peak", cpu, 100*least)
		}
	}
}
