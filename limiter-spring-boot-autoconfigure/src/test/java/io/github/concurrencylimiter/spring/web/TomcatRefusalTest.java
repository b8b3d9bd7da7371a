package io.github.concurrencylimiter.spring.web;

import org.springframework.context.annotation.Import;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

class TomcatRefusalTest extends RefusalContract {

    @Override
    Server start(String... settings) {
        return Server.tomcat(Cors.class, settings);
    }

    @Import(Controllers.class)
    static class Cors implements WebMvcConfigurer {

        @Override
        public void addCorsMappings(CorsRegistry registry) {
            registry.addMapping("/full/mapped/**").allowedOrigins(PAGE).exposedHeaders("Retry-After");
        }
    }
}
