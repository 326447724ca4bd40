version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gochecknoinits, misspell, nilnesserr, nolintlint, revive, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      # Closing after a read or a sync, and printing to a terminal, have no error to act on.
      exclude-functions:
        - (io.Closer).Close
        - (*os.File).Close
        - (*os.Root).Close
        - (net.Listener).Close
        - (*io.PipeReader).Close
        - (*io.PipeWriter).Close
        - (*github.com/gofrs/flock.Flock).Close
        - (*github.com/google/renameio/v2.PendingFile).Cleanup
        - os.Remove
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    presets: [comments]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
