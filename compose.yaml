services:
  sokoban:
    image: sokoban-ladder
    platform: linux/amd64
    build:
      context: .
