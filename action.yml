name: Gradrill
description: Grade a repository's machine-learning exercises, with a job summary and annotations.

inputs:
  manifest:
    description: The manifest, from the top of the repository.
    default: gradrill.toml
  pass:
    description: The total that is enough for the step to succeed.
    default: 100%
  seed:
    description: Repeat a run. By default it is random.
    default: ""
  torch:
    description: Install the CPU build of torch, which solutions that import it need.
    default: "false"
  server:
    description: Have this Gradrill server mark the work and record the mark.
    default: ""
  token:
    description: An API token for that server. Pass it from a secret.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install Gradrill
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        TORCH: ${{ inputs.torch }}
      run: |
        bin=$RUNNER_TEMP/gradrill/bin
        pinned=(--quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt")
        "$PYTHON" -m venv "$RUNNER_TEMP/gradrill"
        "$bin/pip" install "${pinned[@]}" "$GITHUB_ACTION_PATH"
        if [ "$TORCH" = true ]; then
          # torch's default build brings gigabytes of CUDA, and uv knows where the CPU build is.
          "$bin/pip" install "${pinned[@]}" uv
          "$bin/uv" pip install "${pinned[@]}" --python "$bin/python" --torch-backend cpu torch
        fi
    - name: Grade
      shell: bash
      env:
        MANIFEST: ${{ inputs.manifest }}
        PASS: ${{ inputs.pass }}
        SEED: ${{ inputs.seed }}
        GRADRILL_URL: ${{ inputs.server }}
        GRADRILL_TOKEN: ${{ inputs.token }}
      run: |
        command=(grade ${SEED:+--seed "$SEED"})
        if [ -n "$GRADRILL_URL" ]; then command=(submit); fi
        status=0
        "$RUNNER_TEMP/gradrill/bin/gradrill" "${command[@]}" --pass "$PASS" \
          --report markdown "$GITHUB_STEP_SUMMARY" --report github "$RUNNER_TEMP/annotations" \
          -- "$MANIFEST" || status=$?
        cat "$RUNNER_TEMP/annotations"
        exit "$status"
