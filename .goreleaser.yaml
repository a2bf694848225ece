version: 2
project_name: assay

env:
  - CGO_ENABLED=0

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish powershell; do go run -trimpath ./cmd/assay completion $shell >completions/assay.$shell || exit; done'
    - mv completions/assay.powershell completions/assay.ps1

builds:
  - &build
    id: assay
    main: ./cmd/assay
    binary: assay
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true] # Go stamps the tag, which --version prints
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - &build-cluster
    <<: *build
    id: cluster
    main: ./cmd/assay-cluster
    binary: assay-cluster
  - { <<: *build, id: assay-static, goos: [linux], tags: [nogpu] }
  - { <<: *build-cluster, id: cluster-static, goos: [linux], tags: [nogpu] }

# assay-cluster ships apart: few need it, and it is the larger of the two.
archives:
  - &archive
    id: assay
    ids: [assay]
    name_template: "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides: [{ goos: windows, formats: [zip] }]
    files: [LICENSE, THIRD_PARTY_NOTICES.txt, README.md, CHANGELOG.md, docs, examples, completions]
  - &archive-cluster
    <<: *archive
    id: cluster
    ids: [cluster]
    files: [LICENSE, THIRD_PARTY_NOTICES.txt, README.md, CHANGELOG.md, docs]
  - <<: *archive
    id: assay-static
    ids: [assay-static]
    name_template: &static "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"
  - { <<: *archive-cluster, id: cluster-static, ids: [cluster-static], name_template: *static }

nfpms:
  - &package
    id: assay
    ids: [assay]
    package_name: assay
    file_name_template: "{{ .ConventionalFileName }}"
    description: Train neural networks on market data, and learn whether their edge is real
    homepage: https://github.com/assay/assay
    maintainer: The assay authors
    license: MIT
    section: science
    formats: [deb]
    dependencies: [libc6] # its loader opens the GPU drivers
    recommends: [ca-certificates]
    suggests: [ocl-icd-libopencl1, xdg-utils]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/assay/copyright }
      - { src: THIRD_PARTY_NOTICES.txt, dst: /usr/share/doc/assay/ }
      - { src: README.md, dst: /usr/share/doc/assay/ }
      - { src: CHANGELOG.md, dst: /usr/share/doc/assay/ }
      - { src: docs, dst: /usr/share/doc/assay/docs }
      - { src: examples, dst: /usr/share/doc/assay/examples, type: tree }
      - { src: completions/assay.bash, dst: /usr/share/bash-completion/completions/assay }
      - { src: completions/assay.zsh, dst: /usr/share/zsh/vendor-completions/_assay }
      - { src: completions/assay.fish, dst: /usr/share/fish/vendor_completions.d/assay.fish }
  - <<: *package
    id: cluster
    ids: [cluster]
    package_name: assay-cluster
    description: Run an assay study's surrogates on many machines, through Temporal
    suggests: [assay, ocl-icd-libopencl1]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/assay-cluster/copyright }
      - { src: THIRD_PARTY_NOTICES.txt, dst: /usr/share/doc/assay-cluster/ }
      - { src: docs/scale.md, dst: /usr/share/doc/assay-cluster/ }

changelog:
  disable: true # CHANGELOG.md takes its place

release:
  draft: true
  footer: See CHANGELOG.md in any archive for what has changed.
