services:
  sokoban:
    image: coworld-sokoban
    platform: linux/amd64
    build:
      context: .
