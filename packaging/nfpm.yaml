name: ulika
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: utils
priority: optional
maintainer: ${MAINTAINER}
description: |
  notifier and watchdog for work handed to AI agents
  Agents write tasks, promises and questions to a ledger. A timer sends the
  owner three short Telegram cards a day, takes defaults, re-runs proofs and
  raises throttled alerts.
depends: [bubblewrap]
recommends: [ca-certificates, git, socat]
umask: 0o022
scripts: {preremove: packaging/prerm}
contents:
  - {src: dist/stage/ulika, dst: /usr/bin/ulika}
  - {src: packaging/ulika@.*, dst: /usr/lib/systemd/user/}
  - {src: dist/stage/ulika.bash, dst: /usr/share/bash-completion/completions/ulika}
  - {src: dist/stage/ulika.zsh, dst: /usr/share/zsh/vendor-completions/_ulika}
  - {src: dist/stage/ulika.fish, dst: /usr/share/fish/vendor_completions.d/ulika.fish}
  - {src: dist/stage/man/*.gz, dst: /usr/share/man/man1/}
  - {src: dist/stage/changelog.gz, dst: /usr/share/doc/ulika/changelog.gz}
  - {src: dist/stage/copyright, dst: /usr/share/doc/ulika/copyright}
  - {src: packaging/lintian-overrides, dst: /usr/share/lintian/overrides/ulika}
  - {src: README.md, dst: /usr/share/doc/ulika/README.md}
  - {src: docs, dst: /usr/share/doc/ulika/docs, type: tree}
  - {src: templates/en/*, dst: /usr/share/doc/ulika/templates/en/}
  - {src: templates/ru/*, dst: /usr/share/doc/ulika/templates/ru/}
