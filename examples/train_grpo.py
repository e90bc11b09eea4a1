"""Train a language model on the solver's points with TRL's GRPO, with an exam before and after.

The puzzles come from `sokoban dataset --puzzles 2000 --out puzzles.jsonl`.
"""

import argparse
from pathlib import Path

import torch
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from sokoban_ladder import exam, puzzle_reward
from sokoban_ladder.policies.forms import observation_text

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("puzzles", help="the file that `sokoban dataset --puzzles` wrote")
parser.add_argument("--out", type=Path, required=True, help="a new folder for the model and exams")
parser.add_argument("--model", default="Qwen/Qwen2.5-1.5B-Instruct")
parser.add_argument("--steps", type=int, default=500)
parser.add_argument("--group", type=int, default=8, help="replies to each puzzle")
parser.add_argument("--groups", type=int, default=4, help="puzzles in each step")
parser.add_argument("--max-tokens", type=int, default=512, help="for one reply")
parser.add_argument("--exam", type=int, default=300, help="puzzles in each exam")
parser.add_argument("--hide", default="", help="as the puzzles were written")
parser.add_argument("--variant", help="the exams' difficulty, such as easy")
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists already")

puzzles = load_dataset("json", data_files=args.puzzles, split="train")
on_gpu = torch.cuda.is_available()
trainer = GRPOTrainer(
    args.model,
    reward_funcs=puzzle_reward,
    train_dataset=puzzles,
    args=GRPOConfig(
        output_dir=str(args.out / "model"),
        max_steps=args.steps,
        num_generations=args.group,
        per_device_train_batch_size=args.group,
        gradient_accumulation_steps=args.groups,
        max_completion_length=args.max_tokens,
        mask_truncated_completions=True,  # a reply that the limit cut off teaches nothing
        use_cpu=not on_gpu,
        bf16=on_gpu,
        logging_steps=1,
        save_strategy="no",
    ),
)
model, tokenizer, system = trainer.model, trainer.processing_class, puzzles[0]["prompt"][0]


def answer(observation):
    """The model's likeliest reply, asked as in training. One that is cut off is no reply."""
    chat = [system, {"role": "user", "content": observation_text(observation)}]
    asked = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, return_dict=True, return_tensors="pt"
    ).to(model.device)
    said = model.generate(**asked, max_new_tokens=args.max_tokens, do_sample=False, use_cache=True)
    reply = said[0, asked["input_ids"].shape[1] :]
    return tokenizer.decode(reply, skip_special_tokens=True) if len(reply) < args.max_tokens else ""


def examine(label):
    model.eval()
    found = exam(
        answer,
        puzzles=args.exam,
        hide=args.hide,
        variant=args.variant,
        label=label,
        out=args.out / label,
    )
    print(f"{label}: {found.summary.points.mean:.2f} points a puzzle", flush=True)


examine("before")
trainer.train()
trainer.save_model()
examine("after")
print(f"For the verdict: sokoban compare {args.out / 'before'} {args.out / 'after'}")
