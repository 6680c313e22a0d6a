package main

// commandLine lists the commands, in the order of the help text.
type commandLine struct {
	globals

	Demo       demoCmd       `cmd:"" help:"See edged work on built-in people and a built-in scene."`
	Setup      setupCmd      `cmd:"" help:"Open the web console to the local network, and print a link for a phone."`
	Run        runCmd        `cmd:"" help:"Watch the cameras and report who is there, or replay a file."`
	Enroll     enrollCmd     `cmd:"" help:"Add a person from one frontal photo, or a folder of people."`
	People     peopleCmd     `cmd:"" help:"List, rename, erase, back up and restore people."`
	Visits     visitsCmd     `cmd:"" help:"List who came when."`
	Identify   identifyCmd   `cmd:"" help:"Name the faces in photos."`
	Frontalize frontalizeCmd `cmd:"" help:"Draw a turned face as seen from the front."`
	Doctor     doctorCmd     `cmd:"" help:"Check the settings, cameras, broker, pins, pack, disk and clock."`
	Token      tokenCmd      `cmd:"" help:"Print the web console's token, or a sign-in link."`
	Model      modelCmd      `cmd:"" help:"Fetch, train, sign, publish, install and roll back model packs."`
	Fleet      fleetCmd      `cmd:"" help:"List the devices on the MQTT broker, and share one gallery among them."`
	Bench      benchCmd      `cmd:"" help:"Time each stage of recognition on this device."`
	Eval       evalCmd       `cmd:"" help:"Repeat the experiments of the two papers."`
	Version    versionCmd    `cmd:"" help:"Print the program's version."`
	IdlePins   idlePinsCmd   `cmd:"" hidden:"" help:"Set the configured outputs to their idle levels."`
}

// globals are the flags that every command takes.
type globals struct {
	Config  string `env:"EDGED_CONFIG" placeholder:"FILE" help:"Settings file; by default ~/.config/edged/edged.yaml or /etc/edged/edged.yaml."`
	Data    string `placeholder:"DIR" help:"Folder of the gallery and other state."`
	Pack    string `placeholder:"FILE" help:"Model pack to use instead of the built-in or updated one."`
	JSON    bool   `help:"Print one JSON object per line."`
	Verbose bool   `short:"v" help:"Log in detail."`
}
