// Edged names the people in front of a camera from one photo of each, and reports them over MQTT and GPIO.
//
// This package turns flags into calls and results into text. Each command is one file with one type:
//
//	type greetCmd struct {
//		Name string `arg:"" help:"Who to greet."`
//	}
//
//	func (c *greetCmd) Run(ctx context.Context, app *app) error
//
// and one line in [commandLine]. The context ends on SIGINT or SIGTERM, and [app] gives the
// settings, the log, the output and the model. An error that Run returns is printed as one sentence.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"edged/device"
	"edged/internal/kernel"
	"edged/internal/photo"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	photo.ServeAsChild()
	device.HidePasswords()
	allowGarbage(30)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// allowGarbage sets how far the heap may grow between collections, unless GOGC does. Memory is what a Pi lacks, and
// collecting often costs little: weights and pixels hold no pointers.
func allowGarbage(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	var line commandLine
	parser := kong.Must(&line,
		kong.Name("edged"),
		kong.Description("Names the people in front of a camera from one photo of each, and reports them over MQTT and GPIO."),
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.BindFor(ctx),
	)
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "edged: %s (see edged%s --help)\n", oneLine(err.Error()), commandOf(err))
		return exitUsage
	}
	app := newApp(line.globals, stdout, stderr)
	if err = kernel.Check(); err == nil {
		err = command.Run(app)
	}
	app.screen.clearProgress()
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		app.warnf("interrupted")
		return exitInterrupted
	}
	app.warnf("%v", withSudoAdvice(err))
	return exitFailure
}

// commandOf names the command that a mistyped line got as far as, after a space.
func commandOf(err error) string {
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && failed.Context != nil && failed.Context.Selected() != nil {
		return " " + failed.Context.Selected().Path()
	}
	return ""
}
