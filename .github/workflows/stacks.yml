# Checks every stack file of a pull request, and previews one stack where docs/ci.md has been followed.
# No script here takes text from a pull request, and the job that may comment runs none of its code.
name: Stacks

on:
  pull_request:
  # A pull request reads the caches of its base branch, and cannot write them.
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: stacks-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  # Pulumi builds with this flag, and it is part of the build cache's key.
  GOFLAGS: -trimpath

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/go
        with:
          cache: command
      - run: go install ./cmd/gpukube
      - name: Plan each stack
        env:
          # gpukube's own Pulumi.dev.yaml waits for its user's project, so it cannot pass.
          FILES: ${{ github.repository == 'gpukube/gpukube' && 'Pulumi.prod.yaml examples/stacks/*.yaml' || 'Pulumi.*.yaml' }}
        run: |
          status=0
          for file in $FILES; do
            # The indent makes a code block of it, in which no value from the file is read as markup.
            { printf '%s\n\n' "$file"; gpukube plan -- "$file" 2>&1; } | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY" || status=1
            printf '\n---\n\n' >>"$GITHUB_STEP_SUMMARY"
          done
          exit "$status"

  cache:
    if: github.event_name == 'push' && vars.GPUKUBE_STACK != ''
    runs-on: ${{ vars.GPUKUBE_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/go
        with:
          cache: program
      - run: go build . ./cmd/gpukube

  preview:
    # A preview runs the pull request's code with the cloud's credentials, so forks get none.
    if: >-
      vars.GPUKUBE_STACK != '' && github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ${{ vars.GPUKUBE_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 60
    environment: preview
    permissions:
      contents: read
      id-token: write
    outputs:
      comment: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/go
        with:
          cache: program
      # The build comes first, since a cold one could outlast the credentials.
      - run: go install ./cmd/gpukube && go build -o /dev/null .
      - uses: pulumi/actions@v7
        with:
          pulumi-version: ^3.182.0 # The first with resource hooks.

      - if: vars.GCP_WORKLOAD_IDENTITY_PROVIDER != ''
        uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - if: vars.GCP_WORKLOAD_IDENTITY_PROVIDER != ''
        uses: google-github-actions/setup-gcloud@v3
        with:
          install_components: gke-gcloud-auth-plugin
      - if: vars.AWS_ROLE_ARN != ''
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}

      - name: Preview
        env:
          STACK: ${{ vars.GPUKUBE_STACK }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
          # A preview discards its checkpoints, and they take most of a large one's time. Never set this for an update.
          PULUMI_SKIP_CHECKPOINTS: "true"
        run: |
          pulumi preview --stack "$STACK" --refresh --json --non-interactive >"$RUNNER_TEMP/preview.json" || {
            jq -r '.diagnostics[]?.message' "$RUNNER_TEMP/preview.json"
            exit 1
          }
      # After a failure too: the last comment would otherwise go on vouching for the change.
      - name: Explain
        if: ${{ !cancelled() }}
        run: |
          touch "$RUNNER_TEMP/preview.json"
          gpukube explain "$RUNNER_TEMP/preview.json" --markdown | tee "$RUNNER_TEMP/comment.md" >>"$GITHUB_STEP_SUMMARY"
      - id: upload
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: comment
          path: ${{ runner.temp }}/comment.md
          overwrite: true
          retention-days: 1

  comment:
    needs: preview
    if: ${{ !cancelled() && needs.preview.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - if: needs.preview.outputs.comment != ''
        uses: actions/download-artifact@v7
        with:
          name: comment
      - name: Write the comment, or update the last one
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARKER: <!-- gpukube-explain -->
        run: |
          [[ -s comment.md ]] || printf '%s\n### gpukube: The effect of this change is not known.\n\nReason: the preview did not run.\n' "$MARKER" >comment.md
          issues=repos/$GITHUB_REPOSITORY/issues
          # Anybody can write the marker, so the author counts too.
          id=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id' | tail -n 1)
          if [[ -n $id ]]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi
