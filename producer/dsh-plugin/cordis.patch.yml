- insert:
    - id: visionq
      name: dsh-visionq
