---
gb10_paddle_variant: develop
gb10_paddle_flash_attention: true
gb10_paddle_apt: []
