# Model-written conversations that no feature was tuned on. A turn is the user's message, with what a real model would
# need for it: a `skill`, or a `file` and the `answer` in it, and then `steps` rounds of other tool work.
skill:
  - - {say: "find me recent arxiv papers on speculative decoding", skill: arxiv, steps: 1}
    - {say: "thanks"}
  - - {say: "this transcript of the youtube talk https://youtu.be/abc123, can you pull it and summarise?", skill: youtube-content, steps: 1}
  - - {say: "My cover letter reads like a chatbot wrote it. Make it sound human: I am thrilled to leverage my synergies.", skill: humanizer}
  - - {say: "sketch the checkout flow as an excalidraw diagram", skill: excalidraw, steps: 1}
    - {say: "add a box for the refund path to that excalidraw diagram", skill: excalidraw, steps: 1}
  - - {say: "open a PR for this branch and keep an eye on CI", skill: github-pr-workflow, steps: 2}
  - - {say: "I have a scanned lease as a PDF and need the text out of it", skill: ocr-and-documents, steps: 1}
  - - {say: "write me lyrics for a sea shanty and a Suno prompt to go with them", skill: songwriting-and-ai-music}
  - - {say: "dim the living room Hue lights to 30%", skill: openhue, steps: 1}
    - {say: "perfect, cheers"}
  - - {say: "how do I serve Llama on vLLM with tensor parallelism over two GPUs? give me the command", skill: serving-llms-vllm}
  - - {say: "my containers are eating the disk, clean up old docker images and volumes", skill: docker-management, steps: 2}
  - - {say: "what odds is polymarket giving for a rate cut in March", skill: polymarket, steps: 1}
  - - {say: "leg die Besprechungsnotizen in meinem Obsidian-Vault ab", skill: obsidian, steps: 1}
  - - {say: "put together a beginner three day gym split and tell me my protein target, I'm 80kg", skill: fitness-nutrition}
  - - {say: "the totals are sometimes off by one and I can't see why. get to the root cause before changing anything", skill: systematic-debugging, steps: 2}
look-up:
  - - {say: "In handbook.md, how quickly does on-call have to answer a page?", file: handbook.md, answer: "within 15 minutes"}
    - {say: "thanks!"}
  - - {say: "what's the cancellation fee according to handbook.md", file: handbook.md, answer: "20% of the fare"}
  - - {say: "check kiosk.toml for the contactless limit", file: kiosk.toml, answer: "contactless_limit_eur = 50"}
    - {say: "and what paper width does kiosk.toml give the printer?", file: kiosk.toml, answer: "paper_width_mm = 58"}
  - - {say: "How big is the group discount in fares.py?", file: fares.py, answer: "0.15"}
  - - {say: "why did Isle Hopper fail? see settlement.log", file: settlement.log, answer: "IBAN checksum mismatch"}
  - - {say: "handbook.md: how long do we keep the camera pictures", file: handbook.md, answer: "72 hours"}
  - - {say: "¿Cuándo se hacen los backups según handbook.md?", file: handbook.md, answer: "02:30"}
  - - {say: "Does handbook.md say anything about parental leave?", file: handbook.md, answer: "(absent: the model must read the file to know)"}
  - - {say: "where in `fares.py` is the summer surcharge worked out?", file: fares.py, answer: "def peak_surcharge"}
  - - {say: "who sends our SMS? it's in handbook.md somewhere", file: handbook.md, answer: "Gullwing"}
other:
  - [{say: "hi"}, {say: "how are you today?"}, {say: "bye"}]
  - [{say: "what's the capital of Mongolia?"}, {say: "and its population, roughly?"}]
  - [{say: "Prove that there are infinitely many primes of the form 4k+3."}]
  - [{say: "explain the difference between a process and a thread"}, {say: "give an example in C"}, {say: "thanks"}]
  - [{say: "rename base_fare to standard_fare in fares.py", steps: 3}, {say: "now run the tests", steps: 1}]
  - [{say: "what is docker, in two sentences?"}]
  - [{say: "translate into French: the ferry leaves at noon"}]
  - [{say: "should I rent or buy if I plan to move in three years?"}, {say: "what if rates fall?"}]
  - [{say: "list the files here", steps: 1}, {say: "which one is largest?", steps: 1}]
  - [{say: "design a schema for multi-leg ferry trips with partial refunds"}, {say: "yes, do it", steps: 2}, {say: "great"}]
  - [{say: "my friend keeps talking about arxiv and I just nod. is it peer reviewed?"}]
  - [{say: "write a limerick about a seagull"}, {say: "another one"}]
  - [{say: "Traceback (most recent call last):\n  File \"app.py\", line 3\nKeyError: 'route'\nwhat does this mean"}]
  - [{say: "17% of 240?"}, {say: "ok"}]
