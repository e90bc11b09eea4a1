"""This script teaches a small language model to solve puzzles with one crate.

It fine-tunes the model on solutions, and then trains two copies further with GRPO. The "sparse"
copy is rewarded by `solution_reward`, and the "dense" copy by `progress_reward`. After each stage,
the script tests the model on puzzles that were left out of training.

    pip install trl
    sokoban dataset --solutions 4000 --crates 1 --pushes 1..3 --shallow --reply moves \\
        --out lessons.jsonl
    python examples/train_grpo.py lessons.jsonl --out runs/grpo
    sokoban compare runs/grpo/fine-tuned runs/grpo/sparse runs/grpo/dense

These commands were run once, with TRL 1.21.0, and took about an hour on a CPU. The table gives the
share of the 200 test puzzles that the model solved.

    untrained                                   0.0%
    fine-tuned on 1,600 solutions              15.5%  (95% interval: 10.8% to 21.3%)
    then 15 steps of GRPO, sparse reward       14.0%
    or 15 steps of GRPO, dense reward          15.0%

Neither result of GRPO can be told from no change. The fine-tuned model does read the board: when
its replies were given to other boards at random, they solved only 4.3%.
"""

import argparse
from pathlib import Path

import torch
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from sokoban_ladder import horizon, progress_reward, solution_reward

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("puzzles", help="the file that `sokoban dataset --solutions` wrote")
parser.add_argument("--out", type=Path, required=True, help="a new folder for models and results")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--unseen", type=int, default=200, help="puzzles that are kept for the test")
parser.add_argument("--examples", type=int, default=1600, help="puzzles to fine-tune on")
parser.add_argument("--steps", type=int, default=15, help="steps of GRPO for each reward")
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists already")
MOST_TOKENS = 24


def prompt_of(rows):
    """Return a short prompt, with one token for each square inside the board's outer wall.

    The usual prompt, which explains the rules, would take ten times as many tokens.
    """
    return "".join(f" {' '.join(row[1:-1].replace(' ', '_'))}\n" for row in rows[1:-1]) + "Moves:"


def shortened(row):
    moves = row["completion"][0]["content"].removeprefix("<answer>").removesuffix("</answer>")
    return {"prompt": prompt_of(row["board"].split("\n")), "completion": " " + " ".join(moves)}


rows = load_dataset("json", data_files=args.puzzles, split="train")
unseen = dict.fromkeys(rows[: args.unseen]["board"])
rows = rows.filter(lambda row: row["board"] not in unseen).map(shortened)
args.out.mkdir(parents=True)
levels = args.out / "unseen.xsb"
levels.write_text("\n\n".join(unseen) + "\n")
tokenizer = AutoTokenizer.from_pretrained(args.model)
shared = {
    "use_cpu": not torch.cuda.is_available(),
    "bf16": False,
    "gradient_checkpointing": False,
    "save_strategy": "no",
}


def loaded(name):
    return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)


def test(model, stage):
    """Grade the model's likeliest reply to each test puzzle. A reply that is cut off fails."""
    replies, boards = {}, [*unseen]
    for first in range(0, len(boards), 50):
        batch = boards[first : first + 50]
        prompts = [prompt_of(board.split("\n")) for board in batch]
        asked = tokenizer(prompts, return_tensors="pt", padding=True, padding_side="left")
        said = model.eval().generate(
            **asked.to(model.device), max_new_tokens=MOST_TOKENS, do_sample=False, use_cache=True
        )
        for board, ids in zip(batch, said[:, asked["input_ids"].shape[1] :], strict=True):
            is_whole = tokenizer.eos_token_id in ids
            replies[board] = tokenizer.decode(ids, skip_special_tokens=True) if is_whole else ""

    def answer(observation):
        return replies["\n".join(observation["board"])]

    solved = horizon(answer, levels=levels, label=stage, out=args.out / stage).summary.solve_rate
    print(f"{stage}: {solved.mean:.1%} solved ({solved.low:.1%} to {solved.high:.1%})", flush=True)


model = loaded(args.model)
test(model, "untrained")
tuned = str(args.out / "fine-tuned-model")
SFTTrainer(
    model,
    SFTConfig(tuned, num_train_epochs=1, learning_rate=3e-4, warmup_steps=10, **shared),
    train_dataset=rows.take(args.examples).select_columns(["prompt", "completion"]),
    processing_class=tokenizer,
).train()
model.save_pretrained(tuned)
test(model, "fine-tuned")

for stage, reward in (("sparse", solution_reward), ("dense", progress_reward)):
    trainer = GRPOTrainer(
        loaded(tuned),
        reward_funcs=reward,
        train_dataset=rows.skip(args.examples),
        processing_class=tokenizer,
        args=GRPOConfig(
            str(args.out / f"{stage}-model"),
            max_steps=args.steps,
            num_generations=8,
            per_device_train_batch_size=32,
            max_completion_length=MOST_TOKENS,
            mask_truncated_completions=True,  # a reward cannot see that bare moves were cut off
            learning_rate=1e-5,
            **shared,
        ),
    )
    trainer.train()
    trainer.model.save_pretrained(args.out / f"{stage}-model")
    test(trainer.model, stage)
