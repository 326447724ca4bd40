package check

import "testing"

func TestWhichCommandsStartARunner(t *testing.T) {
	for _, command := range []string{
		"go test ./...", "go -C api test", "CGO_ENABLED=0 A='b c' go test", "cd x && pytest -q", "(cd x; pytest)|tail",
		".venv/bin/pytest", "pytest-3", "python3.12 -m pytest", "python -W error -m unittest discover", "coverage run -m pytest",
		"npx --yes vitest@3 run", "node_modules/.bin/jest", "node --import tsx --test", "cargo +nightly test",
		"uv run --with x pytest", "poetry run python -m pytest", "timeout -k 5 60 go test", "env -u A B=1 jest",
		"npm test", "npm --prefix web run -s test:unit", "yarn test", "yarn jest", "pnpm -F web run test", "pnpm exec vitest",
		"mvn -q test", "./gradlew test", "cargo nextest run", "bats test", "ctest", "bun test", "deno test", "tox", "python manage.py test",
		"make", "make -C api check", "bash -ec 'go test'", "go \\\n test", "go vet 2>&1 && go test",
	} {
		if !Parse(command).Runner {
			t.Errorf("%q starts no runner", command)
		}
	}
	for _, command := range []string{
		"", "echo go test", "cat pytest.log", "echo 'a; go test'", "true # ; pytest", "go build ./test", "cargo build",
		"python app.py pytest", "python -m pip install pytest", "node app.js --test", "npm run build", "npm install jest",
		"yarn add jest", "uv add pytest", "test -f x", "timeout 5", "sh pytest.sh", "A=pytest", `\`,
	} {
		if Parse(command).Runner {
			t.Errorf("%q starts a runner", command)
		}
	}
}

func TestWhichChecksPickTestsOut(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./...": false, "go test -count 1 -race ./...": false, "go test ./cart": true, "go test -run Total ./...": true,
		"pytest -q tests/": false, "pytest tests/test_cart.py": true, "pytest -k two": true, "pytest -c pytest.ini": false,
		"python3 -B -m unittest": false, "python3 -m unittest -v": false, "python3 -m unittest -k two": true,
		"python3 -m unittest discover -s tests": false, "python3 -m unittest test_cart": true,
		"npm test": false, "npm test -- -t total": true, "npx vitest run": false, "npx vitest run cart": true,
		"node --test": false, "node --test cart.test.js": true,
		"cargo test --offline": false, "cargo test total": true, "cargo nextest run": false, "cargo test --test large": true,
		"mvn -q -o test": false, "mvn test -Dtest=CartTest": true, "./gradlew test --tests Cart": true, "ctest -R cart": true,
		"pytest -ktwo": true, "go test -race ./...": false, "make test": false, "go test -run A ./... && go test ./...": false,
	} {
		if got := Parse(command); got.Selects != want || got.IsWholeSuite() == want {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestARunnersFailureMustBeSeen(t *testing.T) {
	for command, usable := range map[string]bool{
		"pytest 2>&1 | tail -5": true, "pytest || exit 1": true, "pytest >log || { cat log; false; }": true, "pytest; echo done": true,
		"set -e; pytest >log; echo ok": true, "pytest >log; rc=$?; exit $rc": true, "make clean || true; pytest": true,
		"pytest || true": false, "pytest || exit 0": false, "(cd api && pytest) || echo failed": false,
		"pytest >/dev/null; echo ok": false, "pytest &": false, "echo 'unclosed": false,
		`pytest >log 2>&1; echo "exit=$?"`: false, "if pytest 2>/dev/null; then echo good; else echo bad; fi": false,
		"echo $(pytest | tail -1)": false, "bash -c 'pytest | grep passed'": false, "sh -c pytest || true": false, "pytest | head -1; echo ok": false,
		"if ! pytest >log; then exit 1; fi": true, "out=$(pytest) && echo ok": true, "bash -c 'set -o pipefail; pytest | tail'": true,
	} {
		if err := Parse(command).Usable(); (err == nil) != usable {
			t.Errorf("%s: got %v", command, err)
		}
	}
	if !Parse("go test ./... | tail").Piped || Parse("yes | go test ./...").Piped {
		t.Error("only a runner before a pipe needs pipefail")
	}
}

func TestARunnersOutputIsNotCut(t *testing.T) {
	for command, want := range map[string]string{
		"cargo test 2>&1 | tail -5":                     "cargo test 2>&1 ",
		"cd api && go test |& head -n 20 && echo ok":    "cd api && go test  && echo ok",
		"pytest | tee log | tail; npm test | tail -n3":  "pytest | tee log ; npm test ",
		"git log | head -1; pytest | tail -1 | grep ok": "git log | head -1; pytest | tail -1 | grep ok",
		"pytest | tail -1 >log; pytest | tail log":      "pytest | tail -1 >log; pytest | tail log",
		`test "$(pytest | tail -1)" = ok`:               `test "$(pytest | tail -1)" = ok`,
	} {
		if got := Uncut(command); got != want {
			t.Errorf("%s: got %q", command, got)
		}
	}
}
