#!/usr/bin/env bash
# Runs Schemathesis against a stack of its own, and fails on a 500, a status that is not listed, or a reply that breaks its schema.
# Usage: api.sh PROGRAM [more of Schemathesis's flags]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
program=$1
shift
data=$(mktemp -d)
MATINEE_LOG=error "$program" dev --port 0 --data "$data" --no-schedules >/dev/null &
stack=$!
trap 'kill $stack; wait $stack; rm -rf "$data"' EXIT
until [ -f "$data/dev.json" ]; do kill -0 $stack; sleep 1; done

field() { python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"; }
url=$(field url <"$data/dev.json")
admin=$(field adminToken <"$data/dev.json")
as_admin() { curl -sSf -H "Authorization: Bearer $admin" -X "$1" "$url$2" -d "$3"; }
viewer=$(as_admin POST /v1/admin/users/fuzzer/token '{}' | field token)
as_admin PATCH /v1/admin/settings "{\"rewards\": {\"adKeysUrl\": \"$url/none\"}}" >/dev/null

failed=0
run() {
  token=$1
  shift
  (cd "$data" && schemathesis --config-file "$here/schemathesis.toml" run "$here/../../docs/openapi.json" --url "$url" \
    --header "Authorization: Bearer $token" --phases coverage,fuzzing --max-examples 20 --seed 1 --suppress-health-check all \
    --checks not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance "$@") || failed=1
}
# Deleting comes last, or the rest would meet only 404s. Settings and webhooks are left out, since the
# stack would call the addresses that are made up for them.
outward='^/v1/admin/(settings|webhooks/\{id\})$'
run "$viewer" --exclude-path-regex '^/v1/admin' --exclude-method DELETE "$@"
run "$admin" --include-path-regex '^/v1/admin' --exclude-path-regex "$outward" --exclude-method DELETE "$@"
run "$viewer" --include-method DELETE --exclude-path-regex '^/v1/(admin|me$)' "$@"
run "$viewer" --include-name 'DELETE /v1/me' "$@"
run "$admin" --include-method DELETE --exclude-path-regex '^/v1/(me|comments|danmaku|videos)' "$@"
exit $failed
