package secret

import "testing"

func TestNamedValuesAreBlanked(t *testing.T) {
	checkBlanks(t, Set{},
		"PGPASSWORD=«x» cmd", "export API_KEY=«x»", "A=1 PGPASSWORD=«letmein» B=2 ./check", "cd a && MYSQL_PWD=«12» mysql",
		`PGPASSWORD="«two words»" psql`, `PGPASSWORD='«$ecr3t!»' psql`, `PGPASSWORD="«a\"b»" psql`, `PGPASSWORD=«a\&b» psql`,
		`ssh prod "PGPASSWORD=\"«a b»\" psql"`, `sh -c 'export GH_TOKEN=«abc»'; ls`,
		"SHOP_KEY=«"+random+"»", "DB_PASSWORD=«hunter2»",
		"x --password=«x»", "x --password «x»", "x --token=«x» -v", "x --db-password «letmein»",
		"x --api-key '«abc»'", "x --token «a1»",
		"java -Dspring.password=«hunter2»", "host=db password=«hunter2» user=app", "Server=db;Password=«Tr0ub4dor»;",
		"mysql -u root -p«SECRET» shop", "mysqldump -p'«a b»' shop", "sshpass -p «pw» ssh prod", "redis-cli -a «pw» ping",
		"DBPASS=«x» cmd", "Server=db;Pwd=«Tr0ub4dor»;", `curl -H "Cookie: «session=`+random+`»"`,
		`{"pay":"ok","api_key":"«`+random+`»"}`, `{"password": "«hunter2»"}`, `{\"password\":\"«hunter2»\"}`, "token: «"+random+"»",
		"login admin, password: «hunter2».", "Пароль: «hunter2»", "DB_PASS=«tulipgarden»\nA=1", "ALTER USER a PASSWORD '«hunter2»'", `password = "«hunter2»"`,
		"docker login -u me -p «pw»", "\x01PGPASSWORD=«x» psql\x02",
	)
}

func TestNamesWithNoSecretStay(t *testing.T) {
	checkBlanks(t, Set{},
		"token=ok", "key=value", "tokens=5000", "password=changed", "password_reset=ok",
		"TOKEN=ok and more", "API_KEY=fresh DB=up",
		"password=strong", "token=fresh, password=changed.", "cache_key=9f8e7d6c5b4a",
		"token_version=v2", "KEY=value cmd", "pass=12 fail=0",
		"PGPASSWORD=$PW psql", `PGPASSWORD="$(cat f)" psql`, "PGPASSWORD=`cat f` psql",
		`x --password "${PW}"`, "x --token=<token>",
		"PGPASSWORD= psql", `grep "PASSWORD=" .env | grep "a"`, "PGPASSWORD=*** psql",
		"PGPASSWORD=[secret 2] psql", "x --token '[secret 12]'",
		"MAX_TOKENS=4096 run", "x --max-tokens 500", "sort --key=2", "x --password-file=/run/pw",
		"SSH_KEY=~/.ssh/id ssh", "x --token ./t",
		"TOKEN_URL=https://a.example/oauth2 run", "psql --no-password shop",
		"docker login --password-stdin host", "x --password -h db",
		"The --password flag is ignored", "Add --token refresh", "Флаг --password сломан",
		"PWD=/home/me make", "BYPASS=yes run", "PASS=12 make", "password: required", `{"password": "too short"}`, "token: 2026-08-04",
		"Reset the password: TestOAuth2Link now passes", "Mend the token: parses_utf8 now passes", "Mend the token: version=2.0rc1",
		"The password: UnicodeDecodeError", "Rotate the token: M-0142", "if password == hunter2",
		"if password==other", "--- PASS: TestA",
		"mysql -p shop", "mysql -P3306", "mkdir -p a",
		"docker run --name mongo -p 27017:27017 mongo", "PASSWORD=", `PASSWORD="`, "x --token",
	)
}

func FuzzBlankingIsIdempotent(f *testing.F) {
	for _, seed := range []string{`PGPASSWORD="a\`, "x --token a'b' mysql -pa", "curl -u a:b http://a:b@c?token=a1b2c3d4"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		once := Set{}.Blank(text)
		if twice := (Set{}).Blank(once); twice != once {
			t.Errorf("%q became %q and then %q", text, once, twice)
		}
	})
}
