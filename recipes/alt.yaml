# Tables 1 to 6 of Dabre and Fujita, "Combining Sequence Distillation and Transfer Learning for
# Efficient Low-Resource Neural Machine Translation Models". It takes hundreds of trainings:
# docs/papers.md says how to ask for one table.
output: results/alt

corpora:
  # The low-resource corpus loses only the few pairs that repeat its own dev or test sentences.
  alt-vi-en: &alt
    dataset: alt
    languages: [vi, en]
    cleaning: {max_length: null, max_ratio: null, repeated: false, held_out: own}
  alt-en-vi: {<<: *alt, languages: [en, vi]}
  alt-hi-en: {<<: *alt, languages: [hi, en]}
  alt-en-hi: {<<: *alt, languages: [en, hi]}

  # The helpers lose only their overlong pairs and every dev and test sentence.
  iwslt15-vi-en: &iwslt15
    dataset: iwslt15
    languages: [vi, en]
    cleaning: &light {max_ratio: null, repeated: false}
  iwslt15-en-vi: {<<: *iwslt15, languages: [en, vi]}
  iitb-hi-en: &iitb-hi-en {dataset: iitb, languages: [hi, en], cleaning: *light}
  iitb-en-hi: &iitb-en-hi {dataset: iitb, languages: [en, hi], cleaning: *light}

  # Nested subsets, for table 4.
  iitb-hi-en-133k: {<<: *iitb-hi-en, sample: 133000}
  iitb-hi-en-200k: {<<: *iitb-hi-en, sample: 200000}
  iitb-hi-en-500k: {<<: *iitb-hi-en, sample: 500000}
  iitb-en-hi-133k: {<<: *iitb-en-hi, sample: 133000}
  iitb-en-hi-200k: {<<: *iitb-en-hi, sample: 200000}
  iitb-en-hi-500k: {<<: *iitb-en-hi, sample: 500000}

defaults:
  text: {style: lossless, merges: 8000, vocabulary: separate}
  model: {preset: base, norm: pre, tie: none}
  training:
    optimizer: adam
    learning_rate: 7.9e-4  # the peak of tensor2tensor's 0.1 / sqrt(update), after warm-up
    warmup_updates: 16000
    clip_norm: 0
    batch_tokens: 1024
    dropout: 0.1
    label_smoothing: 0.1
    updates: 500000
    validate_every: 1000
    patience: 10
    min_gain: 0.1
    average: 10

decodings:
  greedy: {beam: 1, raw: true}
  beam: {beam: 4, length_penalty: gnmt, alpha: 0.6, raw: true}

systems:
  # ALT alone, undistilled.
  alone:
    grid:
      task: &tasks
        vi-en: {data: alt-vi-en}
        en-vi: {data: alt-en-vi}
        hi-en: {data: alt-hi-en}
        en-hi: {data: alt-en-hi}
      model.layers: [1, 2, 3, 6]

  # Transfer: four joint teachers for each task and helper. Oversampling would make them memorise.
  teacher:
    oversample: false
    decodings: [beam]  # for the report's teacher-student gap
    grid:
      task: *tasks
      helper: &helpers
        VE: {helper: iwslt15-vi-en}
        EV: {helper: iwslt15-en-vi}
        HE: {helper: iitb-hi-en}
        EH: {helper: iitb-en-hi}
      transfer: [mxt, mxft]
      domain_tags: [true, false]

  # Generate: each teacher distils ALT for a 3-layer student, whose dev score picks the best one.
  probe:
    data: {distilled_by: teacher, decoding: beam}
    model.layers: 3
    decodings: [greedy]
  best:
    best_of: probe
    over: [teacher.transfer, teacher.domain_tags]
    decodings: [beam]

  # Students of five sizes, on the best teacher's distilled ALT alone.
  student:
    data: &distilled {distilled_by: best, decoding: beam}
    grid:
      model.layers: [1, 2, 3]
      width:
        512: {}
        256: {model: {width: 256, feed_forward: 1024}}
        128: {model: {width: 128, feed_forward: 512}}
    only: [{width: 512}, {model.layers: 3}]

  # Smaller helpers. Each task and helper keeps the transfer and tags that won in the paper.
  subset-teacher:
    oversample: false
    decodings: [beam]
    grid:
      task: *tasks
      subset:
        HE-133k: {helper: iitb-hi-en-133k}
        HE-200k: {helper: iitb-hi-en-200k}
        HE-500k: {helper: iitb-hi-en-500k}
        HE-1500k: {helper: iitb-hi-en}
        EH-133k: {helper: iitb-en-hi-133k}
        EH-200k: {helper: iitb-en-hi-200k}
        EH-500k: {helper: iitb-en-hi-500k}
        EH-1500k: {helper: iitb-en-hi}
      transfer: [mxt, mxft]
      domain_tags: [true, false]
    only:
      - subset: &HE [HE-133k, HE-200k, HE-500k, HE-1500k]
        task: [vi-en, en-vi, en-hi]
        transfer: mxft
        domain_tags: true
      - {subset: *HE, task: hi-en, transfer: mxt, domain_tags: true}
      - subset: &EH [EH-133k, EH-200k, EH-500k, EH-1500k]
        task: [en-vi, hi-en]
        transfer: mxft
        domain_tags: false
      - {subset: *EH, task: vi-en, transfer: mxt, domain_tags: false}
      - {subset: *EH, task: en-hi, transfer: mxt, domain_tags: true}
  subset-student:
    data: {distilled_by: subset-teacher, decoding: beam}
    model.layers: 3
    decodings: [greedy]

  # Transfer again: ALT and the helper of its own direction, each original or distilled.
  helped:
    oversample: true
    grid:
      task: *tasks
      helper: *helpers
      distilled:
        neither: {}
        helper: {helper: *distilled}
        alt: {data: *distilled}
        both: {data: *distilled, helper: *distilled}
      transfer: [ft, mxt, mxft]
      model.layers: [1, 2, 3, 6]
    only:
      - {task: vi-en, helper: VE, model.layers: [1, 2, 3]}
      - {task: hi-en, helper: HE, model.layers: [1, 2, 3]}
      - {task: vi-en, helper: VE, distilled: neither}
      - {task: hi-en, helper: HE, distilled: neither}

tables:
  table1:
    <<: &layout {metrics: [bleu], interval: false}
    title: Depth, with ALT alone
    note: "Published: Dabre and Fujita, table 1."
    where: {family: alone}
    rows: [model.layers]
    columns: [task, decoding]
    baseline: {model.layers: 6}
    published:
      bleu:
        columns: [vi-en/greedy, vi-en/beam, en-vi/greedy, en-vi/beam,
                  hi-en/greedy, hi-en/beam, en-hi/greedy, en-hi/beam]
        rows:
          1: [14.6, 15.4, 19.0, 20.5,  9.7, 10.1, 10.8, 11.7]
          2: [16.4, 17.6, 21.1, 22.7, 10.9, 12.1, 12.3, 13.5]
          3: [16.4, 18.1, 22.1, 23.7, 11.6, 12.7, 12.6, 13.8]
          6: [19.4, 20.5, 24.0, 25.2, 14.2, 15.2, 15.0, 16.3]

  table2:
    <<: *layout
    title: Students on distilled ALT, by size and by the teacher's helper, with greedy search
    note: "Published: Dabre and Fujita, table 2. L is depth, H width. Helper VE is vi-en, and so on."
    where: [{family: student, decoding: greedy}, {family: alone}]
    rows:
      L=1 H=512: {model.layers: 1, width: 512}
      L=2 H=512: {model.layers: 2, width: 512}
      L=3 H=512: {model.layers: 3, width: 512}
      L=3 H=256: {model.layers: 3, width: 256}
      L=3 H=128: {model.layers: 3, width: 128}
      L=6 undistilled: {model.layers: 6, decoding: greedy}
      L=6 undistilled (beam): {model.layers: 6, decoding: beam}
    columns:
      - task
      - VE: {helper: [VE, "-"]}
        EV: {helper: [EV, "-"]}
        HE: {helper: [HE, "-"]}
        EH: {helper: [EH, "-"]}
    baseline: {model.layers: 6, decoding: greedy}
    best: table
    choices: true
    published:
      bleu:
        columns: [vi-en/VE, vi-en/EV, vi-en/HE, vi-en/EH, en-vi/VE, en-vi/EV, en-vi/HE, en-vi/EH,
                  hi-en/VE, hi-en/EV, hi-en/HE, hi-en/EH, en-hi/VE, en-hi/EV, en-hi/HE, en-hi/EH]
        rows:
          L=1 H=512:
            [19.7, 18.9, 17.0, 12.9, 24.9, 25.4, 20.9, 21.1, 12.9, 12.1, 13.8,  8.5, 14.5, 14.2, 12.2, 14.6]
          L=2 H=512:
            [21.9, 20.8, 18.6, 13.6, 26.7, 28.0, 22.2, 22.7, 14.9, 14.2, 16.3,  9.3, 16.7, 16.2, 13.4, 16.9]
          L=3 H=512:
            [23.2, 22.0, 18.9, 14.1, 28.5, 29.2, 22.7, 23.1, 15.7, 15.0, 16.7,  9.6, 17.7, 16.4, 13.9, 18.0]
          L=3 H=256:
            [21.1, 20.1, 17.7, 13.5, 26.6, 27.3, 22.1, 22.4, 14.1, 13.5, 15.7,  8.7, 15.4, 15.6, 13.5, 16.2]
          L=3 H=128:
            [19.4, 18.2, 16.7, 12.5, 24.5, 25.4, 21.3, 21.1, 12.2, 11.4, 13.7,  8.4, 12.8, 13.6, 12.2, 14.8]
          L=6 undistilled:
            [19.4, 19.4, 19.4, 19.4, 24.0, 24.0, 24.0, 24.0, 14.2, 14.2, 14.2, 14.2, 15.0, 15.0, 15.0, 15.0]
          L=6 undistilled (beam):
            [20.5, 20.5, 20.5, 20.5, 25.2, 25.2, 25.2, 25.2, 15.2, 15.2, 15.2, 15.2, 16.3, 16.3, 16.3, 16.3]
          transfer:
            [mxt,  mxt,  mxft, mxt,  mxft, mxft, mxft, mxft, mxt,  mxt,  mxt,  mxft, mxft, mxt,  mxft, mxt]
          domain_tags:
            [true, true, true, false, true, true, true, false, true, false, true, false, true, false, true, true]

  table3:
    <<: *layout
    title: The teacher's tags and transfer, by its 3-layer student with greedy search
    note: "Published: Dabre and Fujita, table 3. Each helper has its task's direction."
    where:
      - {family: probe, task: vi-en, helper: VE}
      - {family: probe, task: en-vi, helper: EV}
      - {family: probe, task: hi-en, helper: HE}
      - {family: probe, task: en-hi, helper: EH}
    rows: [teacher.domain_tags, teacher.transfer]
    columns: [task]
    published:
      bleu:
        columns: [vi-en, en-vi, hi-en, en-hi]
        rows:
          true/mxft:  [21.5, 29.2, 15.3, 15.4]
          true/mxt:   [23.2, 28.0, 16.7, 18.0]
          false/mxft: [21.9, 29.1, 14.2, 12.9]
          false/mxt:  [21.1, 28.0, 16.2, 16.1]

  table4:
    <<: *layout
    title: The size of the teacher's helper, by its 3-layer student with greedy search
    note: "Published: Dabre and Fujita, table 4, in part."
    where: {family: subset-student}
    rows:
      133k: {subset: [HE-133k, EH-133k]}
      200k: {subset: [HE-200k, EH-200k]}
      500k: {subset: [HE-500k, EH-500k]}
      1500k: {subset: [HE-1500k, EH-1500k]}
    columns: [task, {HE: {subset: *HE}, EH: {subset: *EH}}]
    published:
      bleu:
        columns: [vi-en/HE, vi-en/EH, en-vi/HE, en-vi/EH, hi-en/HE, hi-en/EH, en-hi/HE, en-hi/EH]
        rows:  # only the figures that our copy of the paper gives unambiguously
          200k:  [21.3, 20.2, 27.1, 28.0, 16.3, 15.2, null, null]
          500k:  [null, null, null, null, 17.2, null, null, 17.5]
          1500k: [18.9, 14.1, 22.7, 23.1, 16.7,  9.6, 13.9, 18.0]

  table5:
    <<: *layout
    title: Size, time and quality with greedy search, as the mean of the four tasks
    note: "Published: Dabre and Fujita, table 5. Their times come from other hardware and software."
    where:
      - {decoding: greedy, family: alone}
      - {decoding: greedy, family: student, task: vi-en, helper: VE}
      - {decoding: greedy, family: student, task: en-vi, helper: EV}
      - {decoding: greedy, family: student, task: hi-en, helper: HE}
      - {decoding: greedy, family: student, task: en-hi, helper: EH}
    rows:
      L=1 H=512: {model.layers: 1, width: 512}
      L=2 H=512: {model.layers: 2, width: 512}
      L=3 H=512: {model.layers: 3, width: 512}
      L=3 H=256: {model.layers: 3, width: 256}
      L=3 H=128: {model.layers: 3, width: 128}
      L=6 undistilled: {model.layers: 6}
    columns: []
    average: [task]
    metrics: [parameters, decode_seconds, bleu]
    published:
      parameters:
        rows: {L=1 H=512: 19.0M, L=2 H=512: 27.0M, L=3 H=512: 34.0M,
               L=3 H=256: 11.0M, L=3 H=128: 4.0M, L=6 undistilled: 56.6M}
      decode_seconds:
        rows: {L=1 H=512: 11.7, L=2 H=512: 17.6, L=3 H=512: 22.5,
               L=3 H=256: 22.0, L=3 H=128: 21.3, L=6 undistilled: 37.6}
      bleu:
        rows: {L=1 H=512: 18.4, L=2 H=512: 20.8, L=3 H=512: 21.8,
               L=3 H=256: 18.8, L=3 H=128: 17.3, L=6 undistilled: 18.2}

  table6-vi-en: &table6
    <<: *layout
    title: ALT and its helper, original or distilled, by transfer and depth, for vi-en
    note: "Published: Dabre and Fujita, table 6."
    where: [{task: vi-en, helper: [VE, "-"], width: [512, "-"]}]
    rows:
      - ALT: {family: alone}
        distilled ALT: {family: student}
        ALT + helper: {distilled: neither}
        ALT + distilled helper: {distilled: helper}
        distilled ALT + helper: {distilled: alt}
        both distilled: {distilled: both}
      - transfer
    columns: [model.layers, decoding]
    baseline: {family: alone}
    published:
      bleu:
        columns: &depths [1/greedy, 1/beam, 2/greedy, 2/beam, 3/greedy, 3/beam, 6/greedy, 6/beam]
        rows:
          ALT/-:                       [14.6, 15.4, 16.4, 17.6, 16.4, 18.1, 19.4, 20.5]
          distilled ALT/-:             [19.7, 19.9, 21.9, 22.5, 23.2, 23.1, null, null]
          ALT + helper/ft:             [21.5, 22.8, 24.6, 25.9, 25.6, 26.8, 26.6, 27.5]
          ALT + helper/mxt:            [20.3, 22.1, 23.3, 25.0, 24.5, 26.0, 26.1, 27.5]
          ALT + helper/mxft:           [21.4, 22.9, 26.2, 27.3, 26.7, 28.0, 27.7, 28.6]
          ALT + distilled helper/ft:   [21.9, 23.4, 25.0, 26.3, 26.1, 27.1, null, null]
          ALT + distilled helper/mxt:  [20.9, 22.8, 24.0, 25.4, 24.4, 25.9, null, null]
          ALT + distilled helper/mxft: [22.3, 24.3, 26.4, 27.7, 26.4, 27.6, null, null]
          distilled ALT + helper/ft:   [24.1, 24.3, 26.7, 26.9, 27.3, 27.7, null, null]
          distilled ALT + helper/mxt:  [24.3, 25.1, 26.8, 27.1, 27.5, 28.1, null, null]
          distilled ALT + helper/mxft: [24.3, 25.1, 27.5, 28.3, 27.6, 28.0, null, null]
          both distilled/ft:           [25.1, 25.7, 27.0, 27.7, 27.9, 28.4, null, null]
          both distilled/mxt:          [24.8, 25.5, 27.8, 28.1, 28.2, 28.8, null, null]
          both distilled/mxft:         [25.2, 25.8, 27.6, 28.2, 28.1, 28.9, null, null]

  table6-hi-en:
    <<: *table6
    title: ALT and its helper, original or distilled, by transfer and depth, for hi-en
    where: [{task: hi-en, helper: [HE, "-"], width: [512, "-"]}]
    published:
      bleu:
        columns: *depths
        rows:
          ALT/-:                       [ 9.7, 10.1, 10.9, 12.1, 11.6, 12.7, 14.2, 15.2]
          distilled ALT/-:             [13.8, 14.4, 16.3, 16.9, 16.7, 17.4, null, null]
          ALT + helper/ft:             [19.5, 20.7, 25.0, 26.1, 26.4, 27.2, 28.1, 29.0]
          ALT + helper/mxt:            [15.0, 15.9, 18.1, 19.9, 20.9, 22.3, 23.3, 23.7]
          ALT + helper/mxft:           [19.9, 20.9, 25.4, 26.3, 27.8, 28.7, 29.3, 29.8]
          ALT + distilled helper/ft:   [20.9, 21.9, 25.9, 27.5, 27.8, 28.8, null, null]
          ALT + distilled helper/mxt:  [16.9, 18.1, 20.6, 21.7, 22.4, 23.1, null, null]
          ALT + distilled helper/mxft: [21.5, 22.2, 26.8, 27.5, 28.1, 29.0, null, null]
          distilled ALT + helper/ft:   [20.5, 20.2, 24.7, 24.6, 25.9, 25.9, null, null]
          distilled ALT + helper/mxt:  [18.2, 19.2, 22.9, 23.7, 24.0, 24.6, null, null]
          distilled ALT + helper/mxft: [20.3, 20.9, 25.0, 24.5, 25.9, 24.5, null, null]
          both distilled/ft:           [21.5, 21.7, 26.0, 26.3, 26.5, 26.7, null, null]
          both distilled/mxt:          [19.8, 20.1, 24.2, 24.7, 25.4, 25.6, null, null]
          both distilled/mxft:         [21.6, 21.9, 26.4, 25.8, 26.9, 25.8, null, null]
