package io.github.concurrencylimiter.spring.web;

import org.springframework.context.annotation.Import;
import org.springframework.web.reactive.config.CorsRegistry;
import org.springframework.web.reactive.config.WebFluxConfigurer;

class NettyRefusalTest extends RefusalContract {

    @Override
    Server start(String... settings) {
        return Server.netty(Cors.class, settings);
    }

    @Import(Controllers.class)
    static class Cors implements WebFluxConfigurer {

        @Override
        public void addCorsMappings(CorsRegistry registry) {
            registry.addMapping("/full/mapped/**").allowedOrigins(PAGE).exposedHeaders("Retry-After");
        }
    }
}
