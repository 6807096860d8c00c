subdir('simd')
subdir('vector')
subdir('reduce')
subdir('move')
