package testrunner

import "testing"

func TestNamed(t *testing.T) {
	for _, command := range []string{
		"go test ./...", "go -C api test", "CGO_ENABLED=0 A='b c' go test", "cd x && pytest -q", "(cd x; pytest)|tail",
		".venv/bin/pytest", "pytest-3", "python3.12 -m pytest", "python -W error -m unittest discover", "coverage run -m pytest",
		"npx --yes vitest@3 run", "node_modules/.bin/jest", "node --import tsx --test", "cargo +nightly test",
		"uv run --with x pytest", "poetry run python -m pytest", "timeout -k 5 60 go test", "env -u A B=1 jest",
		"npm test", "npm --prefix web run -s test:unit", "yarn test", "yarn jest", "pnpm -F web run test", "pnpm exec vitest",
		"make", "make -C api check", "bash -ec 'go test'", "go \\\n test", "go vet 2>&1 && go test",
	} {
		if !Named(command) {
			t.Errorf("%q is not named", command)
		}
	}
	for _, command := range []string{
		"", "echo go test", "cat pytest.log", "echo 'a; go test'", "true # ; pytest", "go build ./test", "cargo build",
		"python app.py pytest", "python -m pip install pytest", "node app.js --test", "npm run build", "npm install jest",
		"yarn add jest", "uv add pytest", "test -f x", "timeout 5", "sh pytest.sh", "A=pytest", `\`,
	} {
		if Named(command) {
			t.Errorf("%q is named", command)
		}
	}
}
func FuzzNamed(f *testing.F) {
	f.Add(`cd "a b" && A=1 timeout -k 1 5 sh -c 'npm run test' # \`)
	f.Fuzz(func(_ *testing.T, command string) { Named(command) })
}
