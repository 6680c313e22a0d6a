version: "2"

run:
  build-tags: [nodynamic, qemu, guest, proof]

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - fatcontext
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # Imports point one way: down the table of folders in docs/architecture.md.
    depguard:
      rules:
        daemon:
          list-mode: lax
          files: ['${base-path}/daemon/**', '!$test']
          allow: [edged/daemon, edged/train, edged/demo, edged/console, edged/report, edged/history, edged/device, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: &above [{pkg: edged/, desc: declare a small interface and let the daemon connect the two}]
        train:
          list-mode: lax
          files: ['${base-path}/train/**', '!$test']
          allow: [edged/train, edged/console, edged/report, edged/history, edged/device, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        demo:
          list-mode: lax
          files: ['${base-path}/demo/**', '!$test']
          allow: [edged/demo, edged/console, edged/report, edged/history, edged/device, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        console:
          list-mode: lax
          files: ['${base-path}/console/**', '!$test']
          allow: [edged/console, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        report:
          list-mode: lax
          files: ['${base-path}/report/**', '!$test']
          allow: [edged/report, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        history:
          list-mode: lax
          files: ['${base-path}/history/**', '!$test']
          allow: [edged/history, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        device:
          list-mode: lax
          files: ['${base-path}/device/**', '!$test']
          allow: [edged/device, edged/fleet, edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        fleet:
          list-mode: lax
          files: ['${base-path}/fleet/**', '!$test']
          allow: [edged/fleet, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        ota:
          list-mode: lax
          files: ['${base-path}/ota/**', '!$test']
          allow: [edged/ota, edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        visit:
          list-mode: lax
          files: ['${base-path}/visit/**', '!$test']
          allow: [edged/visit, edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        gallery:
          list-mode: lax
          files: ['${base-path}/gallery/**', '!$test']
          allow: [edged/gallery, edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        inference:
          list-mode: lax
          files: ['${base-path}/inference/**', '!$test']
          allow: [edged/inference, edged/capture, edged/configs, edged/internal]
          deny: *above
        capture:
          list-mode: lax
          files: ['${base-path}/capture/**', '!$test']
          allow: [edged/capture, edged/configs, edged/internal]
          deny: *above
        configs:
          list-mode: lax
          files: ['${base-path}/configs/**', '!$test']
          allow: [edged/configs, edged/internal]
          deny: *above
        internal:
          list-mode: lax
          files: ['${base-path}/internal/**', '!$test', '!**/testkit/**']
          allow: [edged/internal]
          deny: *above
    errcheck:
      # Failing to print a message leaves nowhere to report it.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      # The generator builds a few kilobytes of text, once.
      - linters: [modernize]
        path: internal/kernel/gen/
        text: stringsbuilder
      # Closing what was only read, and clearing up, cannot lose anything.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|Remove|RemoveAll|Cleanup|Rollback)\('

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [edged]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
