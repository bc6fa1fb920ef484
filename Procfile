browser: visionq worker browser
capture: visionq worker capture
model: visionq worker model
web: visionq web
