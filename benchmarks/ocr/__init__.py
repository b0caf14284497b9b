"""Real OCR applications, on Paddlet and on PaddlePaddle."""
