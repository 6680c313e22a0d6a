package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"edged/inference/pack"
	"edged/ota/publish"
	"edged/ota/signed"
)

type modelKeygenCmd struct {
	NoPassword bool   `help:"Leave the secret key unencrypted."`
	Key        string `arg:"" help:"The secret key to write. The public key goes to KEY.pub."`
}

func (c *modelKeygenCmd) Run(app *app) error {
	password, err := c.choosePassword(app)
	if err != nil {
		return err
	}
	signer, err := publish.GenerateKey(c.Key, password)
	if err != nil {
		return err
	}
	result := struct {
		File      string `json:"file"`
		PublicKey string `json:"public_key"`
	}{c.Key, signer.PublicKey().String()}
	return app.printf(result, "Wrote %[1]s and %[1]s.pub. Keep %[1]s off the devices and the web server, and add this to each device's settings:\n\nupdates:\n  keys:\n    - %s",
		oneLine(c.Key), result.PublicKey)
}

func (c *modelKeygenCmd) choosePassword(app *app) (string, error) {
	if c.NoPassword {
		return "", nil
	}
	password, err := readPassword(app, "Password for the new key: ")
	if err != nil {
		return "", fmt.Errorf("%w, or use --no-password", err)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		if again, err := readPassword(app, "Once more: "); err != nil || again != password {
			return "", errors.New("the two passwords differ, so no key was written")
		}
	}
	return password, nil
}

// readPassword asks at the terminal, or takes a line from a pipe.
func readPassword(app *app, prompt string) (string, error) {
	var password []byte
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		fmt.Fprint(app.stderr, prompt)
		password, _ = term.ReadPassword(input)
		fmt.Fprintln(app.stderr)
	} else if lines := bufio.NewScanner(os.Stdin); lines.Scan() {
		password = lines.Bytes()
	}
	if len(password) == 0 {
		return "", errors.New("the key needs a password: type one, or pipe it to standard input")
	}
	return string(password), nil
}

// signingKey is the flag of the commands that sign.
type signingKey struct {
	Key string `required:"" placeholder:"KEY" help:"The secret key, from 'edged model keygen'. Its password is asked for, or read from standard input."`
}

func (k signingKey) open(app *app) (publish.Signer, error) {
	return publish.OpenSigner(k.Key, func() (string, error) { return readPassword(app, "Password for "+oneLine(k.Key)+": ") })
}

type modelSignCmd struct {
	signingKey

	File string `arg:"" help:"The pack. Its signature goes to FILE.minisig."`
}

func (c *modelSignCmd) Run(app *app) error {
	file, err := pack.ReadFile(c.File)
	if err != nil {
		return err
	}
	signer, err := c.open(app)
	if err != nil {
		return err
	}
	if err := signer.WriteSignature(c.File, file); err != nil {
		return err
	}
	result := struct {
		File string `json:"file"`
	}{c.File + signed.SignatureSuffix}
	return app.printf(result, "Wrote %s", oneLine(result.File))
}
