"""The replay viewer. Python works out every frame and verdict; the page only draws them."""
