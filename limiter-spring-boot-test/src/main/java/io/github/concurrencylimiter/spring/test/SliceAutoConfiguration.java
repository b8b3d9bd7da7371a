package io.github.concurrencylimiter.spring.test;

import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

@AutoConfiguration
final class SliceAutoConfiguration {

    @Bean(TestSlice.BEAN_NAME)
    TestSlice testSlice() {
        return new TestSlice();
    }
}
