# The names of the provider's files are those that the Terraform and OpenTofu registries require.
version: 2
project_name: terraform-provider-kubesweep

builds:
  - &build
    id: provider
    main: .
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
  - <<: *build
    id: cli
    main: ./cmd/kubesweep
    binary: kubesweep

archives:
  - id: provider
    ids: [provider]
    formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]
  # Not zips, on any platform, so that a registry cannot take one for a provider package.
  - id: cli
    ids: [cli]
    formats: [tar.gz]
    name_template: "kubesweep_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

# The registries read this file, so it lists only the provider's zips and the manifest.
checksum:
  ids: [provider]
  algorithm: sha256
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# Signatures are binary: the registries refuse armored ones.
signs:
  - id: provider
    artifacts: checksum
    args: &sign [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]
  - id: cli
    artifacts: archive
    ids: [cli]
    args: *sign

release:
  extra_files: *manifest
  prerelease: auto

snapshot:
  version_template: "{{ incpatch .Version }}"
