-- Turning squares in a canvas, which a shader ripples on its way to the screen.
local canvas, ripple
local frame = 0

function love.load()
  love.window.setMode(640, 480)
  canvas = love.graphics.newCanvas(320, 240)
  ripple = love.graphics.newShader([[
    vec4 effect(vec4 colour, Image image, vec2 uv, vec2 pixel) {
      return colour * Texel(image, uv + vec2(0.01 * sin(40.0 * uv.y), 0.0));
    }
  ]])
end

function love.draw()
  frame = frame + 1
  love.graphics.setCanvas(canvas)
  love.graphics.clear(0.1, 0.1, 0.2)
  for i = 1, 5 do
    love.graphics.push()
    love.graphics.translate(54 * i, 120)
    love.graphics.rotate(frame / 20 + i)
    love.graphics.setColor(i / 5, 0.6, 1 - i / 5)
    love.graphics.rectangle('fill', -18, -18, 36, 36)
    love.graphics.pop()
  end
  love.graphics.setCanvas()

  love.graphics.setColor(1, 1, 1)
  love.graphics.setShader(ripple)
  love.graphics.draw(canvas, 0, 0, 0, 2)
  love.graphics.setShader()
  love.graphics.print('Frame ' .. frame, 10, 10)
end
